//! Lexemes and action units, alone or in a group, as one weighted sum of faces.

use pml_encoder::Meaning;
use pml_schema::read_number;
use pml_schema::xml::Element;

use super::behaviours::animate;
use super::fields::{Fields, Result, with_placed};
use crate::WarningKind::*;
use crate::block::Behaviour;
use crate::lexemes::{self, EMOTIONS, FACES, ONE_SIDED_UNITS, Side};

const USUAL_AMOUNT: f64 = 0.5;
const SIDES: &[(&str, Side)] = &[("LEFT", Side::Left), ("RIGHT", Side::Right), ("BOTH", Side::Both)];

/// `<faceLexeme>` and `<faceFacs>`.
pub(super) fn single(element: &Element, behaviour: &mut Behaviour, fields: &mut Fields) -> Result<Vec<Element>> {
    warn_of_overshoot(element, fields);
    let lexeme = element.given("lexeme").filter(|_| !is_facs(element)).map(|it| it.value.as_str());
    let unlisted = lexeme.filter(|lexeme| lexemes::find(FACES, lexeme).is_none());
    // Such as a wink, which is a movement and cannot be part of a sum.
    if unlisted
        .is_some_and(|lexeme| matches!(fields.lexeme(lexeme, EMOTIONS).1, Some(Meaning::Movement | Meaning::Function)))
    {
        let face = fields.intent("face", element, EMOTIONS)?.0.with_some("intensity", fields.amount(element)?);
        return Ok(vec![animate(element, &behaviour.id, face)]);
    }
    let sum = Element::new("createSinglePose").with("id", lexeme.unwrap_or(&behaviour.id));
    Ok(vec![animate(element, &behaviour.id, sum.with_children(parts(element, 1.0, fields)?))])
}

/// `<face>` and `<faceShift>`. Without children it is the neutral face.
pub(super) fn group(element: &Element, behaviour: &mut Behaviour, fields: &mut Fields) -> Result<Vec<Element>> {
    warn_of_overshoot(element, fields);
    let (scale, mut all) = (fields.amount(element)?.unwrap_or(1.0), Vec::new());
    for child in element.all_elements() {
        if is_facs(child) || (!child.foreign && (child.is("lexeme") || child.is("faceLexeme"))) {
            fields.expect(child, &["id", "lexeme", "au", "side", "amount"]);
            all.extend(parts(child, scale, fields)?);
        } else {
            fields.pass_over(element, child);
        }
    }
    // A neutral face that lasted would hide what the character feels for good.
    if all.is_empty() && element.is("faceShift") {
        return Ok(super::posture::release("face", &behaviour.id));
    }
    let sum = Element::new("createSinglePose").with("id", &behaviour.id).with_children(all);
    Ok(vec![animate(element, &behaviour.id, sum)])
}

fn is_facs(element: &Element) -> bool {
    element.is("facs") || element.is("faceFacs")
}

fn warn_of_overshoot(element: &Element, fields: &mut Fields) {
    if let Some(overshoot) = element.given("overshoot").filter(|it| read_number(&it.value) != Some(0.0)) {
        fields.warn(overshoot.name_at, "faces do not overshoot in this player".into(), "it is ignored");
    }
}

/// The `singlePose` elements of one lexeme or action unit.
fn parts(element: &Element, scale: f64, fields: &Fields) -> Result<Vec<Element>> {
    let amount = scale * fields.amount(element)?.unwrap_or(USUAL_AMOUNT);
    let written = fields.required(element, if is_facs(element) { "au" } else { "lexeme" })?;
    let faces: Vec<(String, f32)> = if is_facs(element) {
        let unit = written.value.trim_start_matches(['A', 'U', 'a', 'u']).parse().unwrap_or(0);
        let unknown = || {
            fields.fault(
                CannotCreateBehavior,
                written.value_at,
                format!("`{}` is no action unit that a face can show", written.value),
            )
        };
        let side = match fields.keyword(element, "side", SIDES)?.unwrap_or(Side::Both) {
            Side::Both if ONE_SIDED_UNITS.contains(&unit) => Side::Right,
            side => side,
        };
        lexemes::on_side(lexemes::action_unit(unit).ok_or_else(unknown)?, side).collect()
    } else {
        match lexemes::find(FACES, &written.value) {
            Some((shapes, side)) => lexemes::on_side(shapes, side).collect(),
            None => vec![(fields.lexeme(&written.value, EMOTIONS).0, 1.0)],
        }
    };
    let part = |(name, weight): (String, f32)| {
        let weight = (amount * f64::from(weight) * 1000.0).round() / 1000.0;
        with_placed(Element::new("singlePose"), "refId", &name, written).with("intensity", weight)
    };
    Ok(faces.into_iter().map(part).collect())
}
