//! MathML, as it would be typed on one line.

use crate::baseline::Baseline;
use crate::writer::{Gap, Writer};

/// Formulas nest a few dozen deep. Past this, elements only hold text.
const DEEPEST: usize = 256;

#[derive(Debug)]
struct Element {
    name: Vec<u8>,
    children: usize,
    /// That of the text around it.
    baseline: Baseline,
    is_bracketed: bool,
}

/// The open elements of a formula, outermost first.
#[derive(Debug, Default)]
pub(super) struct Math(Vec<Element>);

impl Math {
    pub(super) fn is_open(&self) -> bool {
        !self.0.is_empty()
    }

    pub(super) fn open(&mut self, name: &[u8], is_empty: bool, out: &mut Writer) {
        let depth = self.0.len();
        if (depth == 0 && name != b"math") || depth == DEEPEST {
            return;
        }
        let mut element = Element {
            name: name.to_vec(),
            children: 0,
            baseline: out.baseline,
            is_bracketed: false,
        };
        if let Some(parent) = self.0.last_mut() {
            parent.children += 1;
            match (parent.name.as_slice(), parent.children) {
                (b"msup" | b"mover" | b"mroot", 2) | (b"msubsup" | b"munderover", 3) => {
                    out.baseline = Baseline::Raised;
                }
                (b"msub" | b"munder" | b"msubsup" | b"munderover", 2) => {
                    out.baseline = Baseline::Lowered;
                }
                (b"mfrac", 2) => out.verbatim("/"),
                _ => {}
            }
            element.is_bracketed = parent.name == b"mfrac" && name == b"mrow";
        }
        match name {
            _ if element.is_bracketed => out.verbatim("("),
            b"msqrt" | b"mroot" => out.verbatim("√"),
            // One and a half is not 11/2.
            b"mfrac" if out.document.text.ends_with(|c: char| c.is_ascii_digit()) => {
                out.separate(Gap::Space);
            }
            b"mtext" if depth > 1 && out.baseline == Baseline::Normal => out.separate(Gap::Space),
            _ => {}
        }
        self.0.push(element);
        if is_empty {
            self.close(name, out);
        }
    }

    pub(super) fn close(&mut self, name: &[u8], out: &mut Writer) {
        let Some(at) = self.0.iter().rposition(|element| element.name == name) else {
            // A formula that is left open ends with its paragraph.
            if matches!(name, b"p" | b"div" | b"li" | b"td") {
                self.0.clear();
            }
            return;
        };
        if self.0[at].is_bracketed {
            out.verbatim(")");
        }
        out.baseline = self.0[at].baseline;
        self.0.truncate(at);
    }
}
