use super::percentile::Percentile;
use super::variance::Variance;
use crate::Value;

fn population_variance(values: &[f64]) -> f64 {
    let mut variance = Variance::default();
    for &value in values {
        variance.add(value);
    }
    variance.value(values.len() as f64, values.len() as f64)
}

#[test]
fn variance_is_not_disturbed_by_a_large_mean_or_by_values_that_have_left() {
    assert_eq!(population_variance(&[1e15 + 1.0, 1e15 + 2.0, 1e15 + 3.0, 1e15 + 4.0]), 1.25);
    let mut variance = Variance::default();
    for value in [1e300, 1e17, 1e-200, 0.1, 0.1, 0.1] {
        variance.add(value);
    }
    for value in [1e300, 1e17, 1e-200] {
        variance.remove(value);
    }
    assert_eq!(variance.value(3.0, 3.0), 0.0);
}

#[test]
fn variance_is_right_where_squares_overflow_or_vanish() {
    assert_eq!(population_variance(&[1e308; 3]), 0.0);
    assert_eq!(population_variance(&[1e308, -1e308]), f64::INFINITY);
    for exponent in [-500, -333, 0, 331, 500] {
        let unit = 2f64.powi(exponent);
        assert_eq!(population_variance(&[unit, 3.0 * unit]), unit * unit, "2^{exponent}");
    }
}

#[test]
fn a_sliding_percentile_is_that_of_the_sorted_window() {
    let values: Vec<i64> = (0..200).map(|n| n * n % 17).collect();
    for tenths in 0..=10 {
        let mut percentile = Percentile::new(tenths, 10);
        for (place, &value) in values.iter().enumerate() {
            percentile.add(Value::Int(value));
            if place >= 12 {
                percentile.remove(Value::Int(values[place - 12]));
            }
            let mut window = values[place.saturating_sub(11)..=place].to_vec();
            window.sort_unstable();
            let rank = (window.len() * tenths as usize).div_ceil(10).max(1);
            assert_eq!(percentile.value(), Value::Int(window[rank - 1]));
        }
    }
}
