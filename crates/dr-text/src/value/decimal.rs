//! An exact number of any length.

/// Its digits have no zero at either end and share no factor with its divisor, so equal numbers are `==`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Decimal {
    pub(super) is_negative: bool,
    digits: String,
    exponent: i64,
    /// For a fraction whose decimals never end, such as a third.
    divisor: Option<u32>,
}

impl Decimal {
    pub(super) fn new(whole: &str, fraction: &str) -> Self {
        let mut digits = String::with_capacity(whole.len() + fraction.len());
        digits.push_str(whole.trim_start_matches('0'));
        digits.push_str(match digits.is_empty() {
            true => fraction.trim_start_matches('0'),
            false => fraction,
        });
        let (length, kept) = (digits.len(), digits.trim_end_matches('0').len());
        if kept == 0 {
            return Self::default();
        }
        digits.truncate(kept);
        Self {
            digits,
            exponent: (length - kept) as i64 - fraction.len() as i64,
            ..Self::default()
        }
    }

    pub(super) fn whole(number: u128) -> Self {
        Self::new(&number.to_string(), "")
    }

    pub(super) fn ratio(above: u128, below: u128) -> Option<Self> {
        let (mut common, mut rest) = (above, below);
        while rest > 0 {
            (common, rest) = (rest, common % rest);
        }
        let (mut above, mut below) = (above.checked_div(common)?, below / common);
        let mut places = 0;
        for (factor, other) in [(10, 1), (2, 5), (5, 2)] {
            while below > 0 && below % factor == 0 {
                (above, below, places) = (above.checked_mul(other)?, below / factor, places + 1);
            }
        }
        let below = u32::try_from(below).ok().filter(|it| *it > 0)?;
        Some(Self {
            divisor: Some(below).filter(|it| *it > 1),
            ..Self::whole(above).scaled(-places)
        })
    }

    /// `base` to this power. One too large to work out keeps enough digits to tell it from others.
    pub(super) fn power(base: u32, power: i64) -> Option<Self> {
        if base == 10 {
            return Some(Self::whole(1).scaled(power));
        }
        let size = u128::from(base).checked_pow(power.unsigned_abs().try_into().ok()?);
        let exact = match power < 0 {
            true => size.and_then(|it| Self::ratio(1, it)),
            false => size.map(Self::whole),
        };
        let log = f64::from(base.max(1)).log10() * power as f64;
        let near = || Self::whole(10_f64.powf(log - log.floor() + 9.0) as u128);
        Some(exact.unwrap_or_else(|| near().scaled(log.floor() as i64 - 9)))
    }

    /// Times ten to this power.
    pub(super) fn scaled(mut self, power: i64) -> Self {
        if !self.digits.is_empty() {
            self.exponent += power;
        }
        self
    }

    pub(super) fn signed(mut self, is_negative: bool) -> Self {
        self.is_negative = is_negative && !self.digits.is_empty();
        self
    }

    /// Its value, if it is a whole number that is not negative and not too long.
    pub(super) fn to_whole(&self) -> Option<u128> {
        if self.digits.is_empty() {
            return Some(0);
        }
        let scale = 10_u128.checked_pow(self.exponent.try_into().ok()?)?;
        let whole = self.digits.parse::<u128>().ok()?.checked_mul(scale)?;
        (!self.is_negative && self.divisor.is_none()).then_some(whole)
    }

    pub(super) fn to_f64(&self) -> f64 {
        let sign = if self.is_negative { "-" } else { "" };
        let number = format!("{sign}0{}e{}", self.digits, self.exponent).parse();
        let number = number.map_or(0.0, |it: f64| it.clamp(f64::MIN, f64::MAX));
        number / f64::from(self.divisor.unwrap_or(1))
    }
}
