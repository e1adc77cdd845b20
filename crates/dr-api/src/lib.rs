//! A tool-using agent over the Anthropic API and OpenAI-compatible ones.
