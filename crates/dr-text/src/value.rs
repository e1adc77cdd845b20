//! Numbers, amounts, dates and versions, however they are spelt.
