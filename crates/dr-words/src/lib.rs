//! Enums whose variants are one word each, spelt the same in flags, files and JSON.
//!
//! [`words!`] takes each word once, so that its spellings cannot drift apart.
//!
//! ```
//! dr_words::words! {
//!     /// How much a fault matters.
//!     Level {
//!         /// It can wait.
//!         Low = "low",
//!         /// It cannot.
//!         High = "high",
//!     }
//! }
//!
//! assert_eq!(" HIGH".parse(), Ok(Level::High));
//! assert_eq!(format!("{:4}|", Level::ALL[0]), "low |");
//! assert_eq!(serde_json::to_string(&Level::High)?, r#""high""#);
//! assert_eq!(serde_json::from_str::<Level>(r#""Low""#)?, Level::Low);
//!
//! let error = "grave".parse::<Level>().unwrap_err();
//! assert_eq!(error.to_string(), r#""grave" is not one of low, high"#);
//! # Ok::<(), serde_json::Error>(())
//! ```

/// A word that is not among those of the enum asked for.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{given:?} is not one of {}", known.join(", "))]
pub struct ParseWordError {
    given: String,
    known: &'static [&'static str],
}

/// Declares a public enum with `ALL`, `as_str`, `Display`, `FromStr` and serde both ways.
///
/// It is `Copy`, `Hash`, and ordered as written. Reading forgives letter case and white space
/// around the word.
#[macro_export]
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($(#[$doc])* $variant,)+
        }

        impl $name {
            /// Every variant, in order.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The word used in flags, files and JSON.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::ParseWordError;

            fn from_str(given: &str) -> ::std::result::Result<Self, Self::Err> {
                $crate::__private::position(given, &[$($word),+]).map(|at| Self::ALL[at])
            }
        }

        impl $crate::__private::Serialize for $name {
            fn serialize<S>(&self, to: S) -> ::std::result::Result<S::Ok, S::Error>
            where
                S: $crate::__private::Serializer,
            {
                to.serialize_str(self.as_str())
            }
        }

        impl<'de> $crate::__private::Deserialize<'de> for $name {
            fn deserialize<D>(from: D) -> ::std::result::Result<Self, D::Error>
            where
                D: $crate::__private::Deserializer<'de>,
            {
                $crate::__private::deserialize(from)
            }
        }
    };
}

/// What the macro expands to. It is no part of the API.
#[doc(hidden)]
pub mod __private {
    use std::str::FromStr;

    pub use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::ParseWordError;

    pub fn position(given: &str, known: &'static [&'static str]) -> Result<usize, ParseWordError> {
        let is_given = |word: &&str| word.eq_ignore_ascii_case(given.trim());
        known.iter().position(is_given).ok_or_else(|| {
            let given = given.to_owned();
            ParseWordError { given, known }
        })
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: FromStr<Err = ParseWordError>>(
        from: D,
    ) -> Result<T, D::Error> {
        let word = String::deserialize(from)?;
        word.parse().map_err(serde::de::Error::custom)
    }
}
