//! Compares the replies of a replay with those in its journal.

use std::collections::{BTreeMap, VecDeque};

use crossbeam_channel::Sender;

use super::ReplayEvent;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Noted,
    Replayed,
}

/// Replies that the other side has yet to match, with their times.
type Unmatched = VecDeque<(Side, f64, String)>;

pub(super) struct Comparison {
    name: String,
    events: Sender<ReplayEvent>,
    /// By client. `None` after the first difference.
    replies: Option<BTreeMap<Option<u64>, Unmatched>>,
    /// For a replay that is not exact, in place of `replies`: by client and document, its failures on one side only.
    failures: Option<BTreeMap<(Option<u64>, String), Unmatched>>,
}

/// The document that a reply reports as failed.
fn failed_document(reply: &str) -> Option<&str> {
    reply.split_once(r#"<state type="failed" refId=""#)?.1.split('"').next()
}

impl Comparison {
    pub fn new(name: String, events: Sender<ReplayEvent>, is_exact: bool) -> Comparison {
        Comparison { name, events, replies: Some(BTreeMap::new()), failures: (!is_exact).then(BTreeMap::new) }
    }

    /// From now on no difference is reported.
    pub fn give_up(&mut self) {
        self.replies = None;
    }

    pub fn add(&mut self, client: Option<u64>, side: Side, time_ms: f64, text: String) {
        if side == Side::Replayed {
            self.events.send(ReplayEvent::Reply(text.clone())).ok();
        }
        if let Some(failures) = &mut self.failures {
            let Some(document) = failed_document(&text) else { return };
            let unmatched = failures.entry((client, document.into())).or_default();
            if unmatched.pop_front_if(|(own, ..)| *own != side).is_none() {
                unmatched.push_back((side, time_ms, text));
            }
            return;
        }
        let Some(unmatched) = self.replies.as_mut().map(|replies| replies.entry(client).or_default()) else { return };
        let Some((_, other_ms, other)) = unmatched.pop_front_if(|(own, ..)| *own != side) else {
            return unmatched.push_back((side, time_ms, text));
        };
        let (time_ms, noted, replayed) =
            if side == Side::Noted { (time_ms, text, other) } else { (other_ms, other, text) };
        // The journal has asterisks in place of the token.
        if noted.len() != replayed.len() || noted.bytes().zip(replayed.bytes()).any(|(a, b)| a != b && a != b'*') {
            self.differ(client, time_ms, &noted, &replayed);
        }
    }

    /// Without an end, the replay may go on beyond the journal's replies.
    pub fn conclude(&mut self, has_end: bool) {
        // A document that failed and now plays is no loss.
        for ((client, _), unmatched) in self.failures.take().into_iter().flatten() {
            let new = unmatched.into_iter().filter(|(side, ..)| *side == Side::Replayed);
            if let Some(replies) = &mut self.replies {
                replies.entry(client).or_default().extend(new);
            }
        }
        let firsts = self.replies.iter_mut().flatten().filter_map(|(client, it)| Some((*client, it.pop_front()?)));
        match firsts.filter(|(_, (side, ..))| has_end || *side == Side::Noted).min_by(|a, b| a.1.1.total_cmp(&b.1.1)) {
            Some((client, (Side::Noted, time_ms, text))) => self.differ(client, time_ms, &text, "nothing"),
            Some((client, (Side::Replayed, time_ms, text))) => self.differ(client, time_ms, "nothing", &text),
            None => self.replies = None,
        }
        self.events.send(ReplayEvent::Over).ok();
    }

    fn differ(&mut self, client: Option<u64>, time_ms: f64, noted: &str, replayed: &str) {
        let (name, client) = (&self.name, client.unwrap_or_default());
        let text = format!(
            "the replay differs from {name} at {time_ms:.0} ms; are the files and voices the same?\n  \
             client {client} was told {noted:.500}\n  and now gets {replayed:.500}"
        );
        self.events.send(ReplayEvent::Difference(text)).ok();
        self.replies = None;
    }
}
