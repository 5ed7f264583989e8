//! Chooses each round's interval, so that the sample buffer ends about half full.

use std::ops::RangeInclusive;
use std::time::Duration;

const ABOUT_HALF: RangeInclusive<f64> = 0.35..=0.7;
/// A smaller change of the interval is not worth another run.
const WORTHWHILE: f64 = 1.25;

pub(super) struct Calibration {
    pub min_delay: Duration,
    pub max_inflation: f64,
    pub max_step: f64,
    /// The finest round so far that was not too slow.
    pub finest: Option<Measured>,
    /// Once a round was too slow, the floor that it set.
    pub backed_off_to: Option<Duration>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Measured {
    pub asked: Duration,
    /// Between the samples that were kept.
    pub achieved: Duration,
    pub fill: f64,
    pub thinned: bool,
    /// Wall time over the first round's.
    pub slowdown: f64,
}

#[derive(Debug, PartialEq)]
pub(super) enum Step {
    Next(Duration),
    /// Why no other round would be better.
    Done(&'static str),
}

impl Calibration {
    pub(super) fn is_too_slow(&self, round: &Measured) -> bool {
        round.slowdown > self.max_inflation
    }

    pub(super) fn after(&mut self, round: Measured) -> Step {
        if self.is_too_slow(&round) {
            return self.back_off(&round);
        }
        let stalled = self.finest.filter(|finest| finest.fill > 0.0).is_some_and(|finest| {
            let asked_for_much_less = finest.asked >= round.asked * 2;
            asked_for_much_less && !round.thinned && finest.achieved < round.achieved.mul_f64(WORTHWHILE)
        });
        if self.finest.is_none_or(|finest| round.asked < finest.asked) {
            self.finest = Some(round);
        }
        if !round.thinned && ABOUT_HALF.contains(&round.fill) {
            return Step::Done("the buffer is about half full");
        }
        let ideal = round.achieved.mul_f64(round.fill / 0.5);
        if round.thinned || round.fill > 0.5 {
            return Step::Next(ideal.max(round.asked.mul_f64(WORTHWHILE)));
        }
        if stalled {
            return Step::Done("the sampler can go no faster here");
        }
        // Where the sampler lags, ask for less by the factor that the buffer has room for.
        let ideal = ideal.min(round.asked.mul_f64(round.fill / 0.5));
        let floor = self.min_delay.max(self.backed_off_to.unwrap_or_default());
        match round.asked < floor.mul_f64(WORTHWHILE) {
            true if self.backed_off_to.is_some() => Step::Done("a finer interval exceeds --max-inflation"),
            true => Step::Done("the interval is at --min-delay"),
            false => Step::Next(ideal.max(round.asked.div_f64(self.max_step)).max(floor)),
        }
    }

    /// Halfway, on a logarithmic scale, to the finest interval that was not too slow.
    fn back_off(&mut self, slow: &Measured) -> Step {
        let good = self.finest.map_or(slow.asked, |finest| finest.asked);
        let halfway = Duration::from_secs_f64((good.as_secs_f64() * slow.asked.as_secs_f64()).sqrt());
        self.backed_off_to = Some(halfway);
        match halfway.mul_f64(WORTHWHILE) < good {
            true => Step::Next(halfway),
            false => Step::Done("a finer interval exceeds --max-inflation"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A program that fills `fill_at_1ms` of the buffer, under a sampler that holds no less than `held_us`
    /// and costs it `cost_us` a sample. Returns the intervals asked for, in microseconds, and the verdict.
    fn calibrate(fill_at_1ms: f64, held_us: f64, cost_us: f64) -> (Vec<u64>, &'static str) {
        let mut calibration = Calibration {
            min_delay: Duration::from_micros(10),
            max_inflation: 10.0,
            max_step: 8.0,
            finest: None,
            backed_off_to: None,
        };
        let (mut asked, mut rounds) = (Duration::from_millis(10), Vec::new());
        loop {
            let mut micros = asked.as_secs_f64() * 1e6;
            rounds.push(micros.round() as u64);
            assert!(rounds.len() < 10, "{rounds:?}");
            micros = micros.max(held_us);
            let slowdown = 1.0 + cost_us / micros;
            let thinned = fill_at_1ms * 1000.0 / micros > 1.0;
            while fill_at_1ms * 1000.0 / micros > 1.0 {
                micros *= 2.0;
            }
            let (achieved, fill) = (Duration::from_secs_f64(micros / 1e6), fill_at_1ms * 1000.0 / micros);
            match calibration.after(Measured { asked, achieved, fill, thinned, slowdown }) {
                Step::Next(next) => asked = next,
                Step::Done(why) => return (rounds, why),
            }
        }
    }

    #[test]
    fn the_interval_shrinks_in_steps_until_the_buffer_is_half_full() {
        assert_eq!(
            calibrate(0.05, 0.0, 0.0),
            (vec![10_000, 1250, 156, 100], "the buffer is about half full")
        );
    }

    #[test]
    fn a_long_program_gets_a_coarser_interval() {
        assert_eq!(calibrate(60.0, 0.0, 0.0), (vec![10_000, 120_000], "the buffer is about half full"));
    }

    #[test]
    fn a_short_program_ends_at_the_floor() {
        for fill in [0.0, 1e-6] {
            let expected = (vec![10_000, 1250, 156, 20, 10], "the interval is at --min-delay");
            assert_eq!(calibrate(fill, 0.0, 0.0), expected);
        }
    }

    #[test]
    fn it_stops_when_the_sampler_cannot_follow() {
        assert_eq!(
            calibrate(1e-6, 1100.0, 0.0),
            (vec![10_000, 1250, 156], "the sampler can go no faster here")
        );
    }

    #[test]
    fn it_backs_off_from_a_slow_round() {
        let expected = (vec![10_000, 1250, 156, 442], "a finer interval exceeds --max-inflation");
        assert_eq!(calibrate(1e-6, 0.0, 2000.0), expected);
    }
}
