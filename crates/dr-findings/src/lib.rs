//! Findings, waivers and verdicts of a review.
