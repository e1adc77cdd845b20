//! An embedded model that fills a schema from local documents.
