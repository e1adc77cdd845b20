//! Looks quotes and values up in their sources, and keeps where they stood.
