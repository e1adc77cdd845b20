//! The numbers of headings, clauses and list items, which files hold only as rules.

pub(super) const LEVELS: usize = 10;

/// How the items at one level of a list are labelled.
#[derive(Debug, Clone, Default)]
pub(super) struct Level {
    pub(super) start: u32,
    /// A name of Word's, such as `lowerLetter`, or a sample of OpenDocument's, such as `a`.
    pub(super) format: String,
    /// The label, with `%1` for the number at the first level, and so on. Empty for a bullet.
    pub(super) pattern: String,
}

/// A list's rules, and the last number at each level.
#[derive(Debug, Clone, Default)]
pub(super) struct List {
    pub(super) levels: [Level; LEVELS],
    numbers: [Option<u32>; LEVELS],
}

impl List {
    /// Makes `number` the next one at `level`.
    pub(super) fn restart(&mut self, level: usize, number: Option<u32>) {
        if let Some(last) = self.numbers.get_mut(level) {
            *last = number.and_then(|number| number.checked_sub(1));
        }
    }

    /// Counts an item, and returns its label.
    pub(super) fn next_label(&mut self, level: usize) -> Option<String> {
        let rule = self.levels.get(level)?;
        self.numbers[level] =
            Some(self.numbers[level].map_or(rule.start, |last| last.saturating_add(1)));
        self.numbers[level + 1..].fill(None);
        let mut label = dr_text::truncate(&rule.pattern, 80).into_owned();
        for (at, outer) in self.levels.iter().enumerate().take(level + 1) {
            let number = self.numbers[at].unwrap_or(outer.start);
            label = label.replace(&format!("%{}", at + 1), &spell(number, &outer.format));
        }
        (rule.format != "bullet" && !label.trim().is_empty()).then_some(label)
    }
}

fn spell(number: u32, format: &str) -> String {
    match (format, number) {
        ("none" | "", _) => String::new(),
        ("lowerLetter" | "a", 1..=260) => {
            let letter = char::from(b'a' + ((number - 1) % 26) as u8);
            letter.to_string().repeat(number.div_ceil(26) as usize)
        }
        ("upperLetter" | "A", _) => spell(number, "a").to_uppercase(),
        ("lowerRoman" | "i", 1..4000) => roman(number),
        ("upperRoman" | "I", _) => spell(number, "i").to_uppercase(),
        ("decimalZero", _) => format!("{number:02}"),
        _ => number.to_string(),
    }
}

fn roman(mut number: u32) -> String {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut text = String::new();
    for (value, letters) in values
        .into_iter()
        .zip("m cm d cd c xc l xl x ix v iv i".split(' '))
    {
        text += &letters.repeat((number / value) as usize);
        number %= value;
    }
    text
}
