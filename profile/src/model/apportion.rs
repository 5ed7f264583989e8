//! Shares out a whole number without losing any of it to rounding.

/// Parts in proportion to `weights` that add up to `whole`; all 0 if the weights are.
pub(crate) fn apportion(whole: u64, weights: &[u64]) -> Vec<u64> {
    let mut weight_left: u128 = weights.iter().copied().map(u128::from).sum();
    let mut left = whole;
    let take = |&weight: &u64| {
        let part = (u128::from(left) * u128::from(weight)).checked_div(weight_left).unwrap_or(0) as u64;
        left -= part;
        weight_left -= u128::from(weight);
        part
    };
    weights.iter().map(take).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_add_up() {
        assert_eq!(apportion(10, &[1, 1, 1, 0]), [3, 3, 4, 0]);
        assert_eq!(apportion(7, &[3, 4]), [3, 4]);
        assert_eq!(apportion(7, &[0, 0]), [0, 0]);
        assert_eq!(apportion(u64::MAX, &[u64::MAX; 3]), [u64::MAX / 3; 3]);
    }
}
