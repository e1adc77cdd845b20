//! Quote matching, BM25 ranking and JSON out of prose.
