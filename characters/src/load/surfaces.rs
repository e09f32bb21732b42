//! Guesses from a name what kind of stuff a material is.

use crate::Surface;
use crate::humanoid::words;

/// The first that has one of a name's words is taken.
const KINDS: [(Surface, &str); 6] = [
    (Surface::Plain, "glass wear visor occlusion tearline highlight"),
    (Surface::Hair, "hair brow lash beard moustache eyeline eyeliner scalp"),
    (Surface::Mouth, "teeth tooth tongue mouth gum"),
    (Surface::Eye, "eye iris cornea sclera"),
    (Surface::Cloth, "cloth clothing outfit shirt suit dress skirt pants trouser jacket jeans"),
    (Surface::Skin, "skin"),
];

/// What may be joined to one of those words without a capital or a separator.
const BEFORE: &str =
    "eye sun head foot under upper lower left right l r t m mat male female front back body sweat swim";
const AFTER: &str = "s es ball balls white style mat material mtl sg shader tex color colour l r left right upper lower \
    front back base";

/// "Face" means skin only on a model that has a skin or morphs, and "body" and "head" only on one with morphs: on others
/// they are as likely a clock's or a robot's.
pub fn guess(name: &str, has_skin: bool, has_morphs: bool) -> Option<Surface> {
    let words = words(name);
    let is_among = |part: &str, list: &str| part.is_empty() || list.split_whitespace().any(|word| word == part);
    let is_form = |word: &String, stem| {
        word.split_once(stem).is_some_and(|(before, after)| is_among(before, BEFORE) && is_among(after, AFTER))
    };
    let says = |stems: &'static str| stems.split(' ').any(|stem| words.iter().any(|word| is_form(word, stem)));
    let is_skin = (has_skin || has_morphs) && says("face") || has_morphs && says("body head");
    KINDS.into_iter().find(|(_, stems)| says(stems)).map(|(kind, _)| kind).or(is_skin.then_some(Surface::Skin))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_words_tell_the_surface() {
        for (surface, names) in [
            (Some(Surface::Skin), "Wolf3D_Skin MAT-skin bodyskin"),
            (Some(Surface::Hair), "N00_000_00_FaceBrow_00_FACE Eyelashes eyebrows Ch03_hair HAIR01 hairmat"),
            (Some(Surface::Mouth), "N00_000_00_FaceMouth_00_FACE upperteeth Gums"),
            (Some(Surface::Eye), "Std_Eye_L EyeWhite eyeballs BrownEyes"),
            (Some(Surface::Cloth), "Clothes tshirt Wolf3D_Outfit_Top"),
            (Some(Surface::Plain), "Eyeglasses Wolf3D_Outfit_Footwear"),
            (
                None,
                "Armchair standardSurface1 CarBody ClockFace Dresser Bluetooth Splash Suitcase Address Skinned Irish",
            ),
        ] {
            names.split(' ').for_each(|name| assert_eq!(guess(name, false, false), surface, "{name}"));
        }
        assert_eq!(guess("Face", true, false), Some(Surface::Skin));
    }
}
