//! Which of many percepts get attention.

use super::Percept;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Policy {
    MostSalient,
    /// At most `count` of those whose salience reaches `floor`.
    Ranked {
        floor: f64,
        count: usize,
    },
    #[default]
    Relevant,
}

impl Policy {
    /// Indices by falling salience. Of equals, the lower comes first.
    pub fn attend(self, percepts: &[Percept]) -> Vec<usize> {
        let (passes, count): (&dyn Fn(&Percept) -> bool, _) = match &self {
            Policy::MostSalient => (&|_| true, 1),
            Policy::Ranked { floor, count } => (&|percept| percept.salience() >= *floor, *count),
            Policy::Relevant => (&|percept| percept.is_relevant, usize::MAX),
        };
        let mut indices: Vec<usize> = (0..percepts.len()).filter(|&index| passes(&percepts[index])).collect();
        indices.sort_by(|&a, &b| percepts[b].salience().total_cmp(&percepts[a].salience()));
        indices.truncate(count);
        indices
    }
}
