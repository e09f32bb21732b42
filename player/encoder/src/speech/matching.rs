//! Pairs up two sequences that are nearly the same.

/// Counterparts are looked for at most this far from where an even pace would put them.
const REACH: usize = 200;

/// The indices of a longest common subsequence, in order.
pub(super) fn pairs<T: PartialEq>(a: &[T], b: &[T]) -> Vec<(usize, usize)> {
    let width = b.len().min(2 * REACH);
    let first = |row: usize| (row * b.len() / a.len()).saturating_sub(REACH).min(b.len() - width);
    // For each row, the lengths of the common subsequences that end by each column of its band.
    let mut lengths = vec![0u32; a.len() * width];
    let length = |lengths: &[u32], rows: usize, columns: usize| {
        let row = rows.checked_sub(1)?;
        Some(lengths[row * width + columns.checked_sub(first(row) + 1)?.min(width - 1)])
    };
    for (row, item) in a.iter().enumerate() {
        for (offset, column) in (first(row)..first(row) + width).enumerate() {
            let diagonal = length(&lengths, row, column).unwrap_or(0) + u32::from(*item == b[column]);
            let skipping = length(&lengths, row, column + 1).max(length(&lengths, row + 1, column));
            lengths[row * width + offset] = diagonal.max(skipping.unwrap_or(0));
        }
    }
    let (mut rows, mut columns, mut found) = (a.len(), b.len(), Vec::new());
    while rows > 0 && columns > 0 {
        if a[rows - 1] == b[columns - 1] {
            (rows, columns) = (rows - 1, columns - 1);
            found.push((rows, columns));
        } else if length(&lengths, rows - 1, columns) >= length(&lengths, rows, columns - 1) {
            rows -= 1;
        } else {
            columns -= 1;
        }
    }
    found.reverse();
    found
}

#[cfg(test)]
mod tests {
    use super::pairs;

    #[test]
    fn what_is_added_dropped_or_changed_is_passed_over() {
        assert_eq!(pairs(b"farmer", b"xfama"), [(0, 1), (1, 2), (3, 3)]);
        assert!(pairs(b"", b"a").is_empty() && pairs(b"a", b"").is_empty());
        let long: Vec<u32> = (0..5000).collect();
        let thinned: Vec<u32> = long.iter().copied().filter(|it| it % 7 != 0).collect();
        assert_eq!(pairs(&long, &thinned).len(), thinned.len());
    }
}
