//! Entry checks, adversary verdicts, survival and trust scores.
