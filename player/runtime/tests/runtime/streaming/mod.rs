//! Open speech, long speech that starts early, and interruptions.

mod accents;
mod endless;
mod long;
mod sound;
mod stress;
mod text;
mod transcript;
mod written;

use crate::shared::chunks::peak;
use crate::shared::trace::State;
use crate::shared::{Reply, ada, command, pause};
use crate::support::Player;
use crate::support::played::Played;

impl Played {
    /// With progress by action and word, and without the replies about each [`wait`].
    #[track_caller]
    fn of(pml: &str) -> Played {
        let hello = command(r#"type="hello" subscribe="actions words""#);
        let mut played = Player::still().play(&(hello + pml), 50.0, None).without_failure();
        played.replies.retain(|reply| !reply.summary.contains(" wait"));
        played
    }

    #[track_caller]
    fn reply(&self, summary: &str) -> &Reply {
        self.replies
            .iter()
            .find(|it| it.summary == summary)
            .unwrap_or_else(|| panic!("no `{summary}`: {:#?}", self.replies))
    }

    #[track_caller]
    fn time_ms(&self, point: &str) -> usize {
        self.reply(&format!("progress d {point}")).time_ms as usize
    }

    fn peak(&self, from_ms: usize, to_ms: usize) -> f32 {
        peak(&self.sound[from_ms * 48..to_ms * 48])
    }

    /// The most that any viseme but silence shows.
    fn mouth(&self, from_ms: usize, to_ms: usize) -> f64 {
        let open = |state: State| {
            let visemes = state.fields["visemes"].as_object().unwrap().iter().filter(|(name, _)| *name != "sil");
            visemes.map(|(_, weight)| weight.as_f64().unwrap()).fold(0.0, f64::max)
        };
        self.trace
            .of("Ada")
            .filter(|it| (from_ms..to_ms).contains(&(it.time_ms as usize)))
            .map(open)
            .fold(0.0, f64::max)
    }

    /// Every reply as `time summary text`.
    fn log(&self) -> Vec<String> {
        self.replies.iter().map(|it| format!("{} {} {}", it.time_ms, it.summary, it.text)).collect()
    }
}

/// The next chunk is sent only after this.
fn wait(dur_ms: u32) -> String {
    ada("wait", &pause(dur_ms))
}

#[track_caller]
fn assert_same_sound(a: &[f32], b: &[f32]) {
    assert_eq!(a.len(), b.len());
    let energy = |samples: &mut dyn Iterator<Item = f32>| samples.map(|it| f64::from(it * it)).sum::<f64>();
    let (difference, whole) = (energy(&mut a.iter().zip(b).map(|(a, b)| a - b)), energy(&mut a.iter().copied()));
    assert!(whole > 1.0 && difference < 1e-4 * whole, "{difference} of {whole}");
}
