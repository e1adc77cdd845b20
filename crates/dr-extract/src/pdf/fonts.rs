//! What the library does not say of a font: whether it is a stand-in, and what its glyphs mean.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use hayro_interpret::font::{FontData, Glyph, OutlineGlyph, PositionedGlyph, Type3Glyph};
use hayro_interpret::{CacheKey, InterpreterSettings};
use skrifa::MetadataProvider;

use super::tex_codes;

/// How many glyphs of a run are looked at to tell how it is scaled.
const SAMPLED_GLYPHS: usize = 6;

/// The fonts of one file.
#[derive(Debug, Default)]
pub(super) struct Fonts {
    /// The addresses of the built-in fonts that have been put for ones that the file does not hold.
    stand_ins: Arc<Mutex<HashSet<usize>>>,
    /// The character of each glyph, by the key of a font's data.
    characters: RefCell<HashMap<u128, HashMap<u32, char>>>,
    /// The keys of the bitmap glyphs that have been met in prose.
    prose_glyphs: RefCell<HashSet<u128>>,
}

fn address(font: &FontData) -> usize {
    (**font).as_ref().as_ptr().addr()
}

pub(super) fn is_private(c: char) -> bool {
    matches!(c, '\u{E000}'..='\u{F8FF}' | '\u{FFFD}')
}

impl Fonts {
    pub(super) fn watching(settings: &mut InterpreterSettings) -> Self {
        let fonts = Self::default();
        let (resolve, stand_ins) = (settings.font_resolver.clone(), fonts.stand_ins.clone());
        settings.font_resolver = Arc::new(move |query| {
            let font = resolve(query)?;
            stand_ins
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(address(&font.0));
            Some(font)
        });
        fonts
    }

    /// Whether the glyphs of a run were stretched, as a stand-in's are, to the widths that the file
    /// gives. Their scale then says nothing of their width, as it does where the file condenses text.
    pub(super) fn is_stretched(&self, glyphs: &[PositionedGlyph<'_>]) -> bool {
        let stand_ins = self
            .stand_ins
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let Some(Glyph::Outline(first)) = glyphs
            .first()
            .map(|glyph| &**glyph)
            .filter(|_| !stand_ins.is_empty())
        else {
            return false;
        };
        if first
            .font_data()
            .is_some_and(|font| !stand_ins.contains(&address(&font.data)))
        {
            return false;
        }
        let area = |glyph: &PositionedGlyph<'_>| glyph.transform().determinant();
        if glyphs.len() == 1
            || glyphs
                .iter()
                .any(|glyph| (area(glyph) / area(&glyphs[0]) - 1.0).abs() > 1e-3)
        {
            return true;
        }
        // All have one scale, so the steps from each to the next must tell.
        let (mut if_stretched, mut if_not) = (0.0, 0.0);
        for pair in glyphs.windows(2).take(SAMPLED_GLYPHS) {
            if let Glyph::Outline(glyph) = &*pair[0] {
                let [a, b, c, d, ..] = pair[0].transform().as_coeffs();
                let step = (pair[1].transform().translation() - pair[0].transform().translation())
                    .length();
                let advance = f64::from(glyph.advance_width().unwrap_or_default());
                if_stretched += (step - advance * c.hypot(d)).abs();
                if_not += (step - advance * a.hypot(b)).abs();
            }
        }
        if_stretched < if_not
    }

    /// What `glyph` means in TeX's fonts for prose, if it is in prose now or has been before.
    pub(super) fn tex_character(&self, glyph: &Type3Glyph<'_>, is_in_prose: bool) -> Option<char> {
        let c = tex_codes::character(glyph.char_code())?;
        let (mut known, key) = (self.prose_glyphs.borrow_mut(), glyph.cache_key());
        known.extend(is_in_prose.then_some(key));
        known.contains(&key).then_some(c)
    }

    /// For a font that does not say what its codes mean, what the font's own table says.
    pub(super) fn character_of(&self, glyph: &OutlineGlyph) -> Option<char> {
        let font = glyph.font_data()?;
        let mut maps = self.characters.borrow_mut();
        let map = maps.entry(font.cache_key).or_insert_with(|| {
            let mut map = HashMap::new();
            if let Ok(font) = skrifa::FontRef::new((*font.data).as_ref()) {
                for (code, id) in font.charmap().mappings().take(1 << 17) {
                    if let Some(c) = char::from_u32(code).filter(|c| !is_private(*c)) {
                        map.entry(id.to_u32()).or_insert(c);
                    }
                }
            }
            map
        });
        map.get(&glyph.glyph_id().to_u32()).copied()
    }
}
