//! A moment as a user types it.

use anyhow::{Context, Result};
use jiff::civil::{DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{Timestamp, Zoned};
use std::str::FromStr;

const FORMS: &str = "write a time such as 14:00, 2026-01-31, '2026-01-31 14:00:30', '14:00 UTC', 14:00+02:00 or \
    '14:00 Europe/Berlin', or how long ago it was, such as 10m";

#[derive(Clone)]
pub(crate) enum Moment {
    At(Zoned),
    /// Its day depends on the files.
    Clock(Time, TimeZone),
}

impl FromStr for Moment {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let ago = if text == "now" { "0s" } else { text.trim_start_matches('-').trim_end_matches(" ago") };
        if let Ok(ago) = pprof_options::parse_duration(ago) {
            return Ok(Self::At(Zoned::now().checked_sub(ago)?));
        } else if let Some(time) = as_in_a_name(text) {
            return Ok(Self::At(time.to_zoned(TimeZone::UTC)));
        }
        let (text, zone) = split_zone(text).context(FORMS)?;
        let clock = ["%H:%M", "%H:%M:%S"].into_iter().find_map(|form| Time::strptime(form, text).ok());
        match clock {
            Some(time) => Ok(Self::Clock(time, zone)),
            None => Ok(Self::At(text.parse::<DateTime>().ok().context(FORMS)?.to_zoned(zone)?)),
        }
    }
}

/// What `%t` stands for.
pub(super) fn as_in_a_name(text: &str) -> Option<Timestamp> {
    let is_shaped =
        text.len() == 15 && text.bytes().enumerate().all(|(at, it)| it.is_ascii_digit() == (at != 8));
    TimeZone::UTC.to_timestamp(is_shaped.then(|| DateTime::strptime("%Y%m%d-%H%M%S", text))?.ok()?).ok()
}

/// The zone follows the clock's time, and is this machine's if there is none.
fn split_zone(text: &str) -> Option<(&str, TimeZone)> {
    let clock = text.find(':').or(text.find(' ')).unwrap_or(text.len());
    let end = text[clock..].find(|it: char| !it.is_ascii_digit() && !":.".contains(it));
    let (time, zone) = text.split_at(end.map_or(text.len(), |end| clock + end));
    let zone = match zone.trim() {
        "" => TimeZone::system(),
        name if ["Z", "UTC"].contains(&&*name.to_uppercase()) => TimeZone::UTC,
        name => jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(name).ok()?,
    };
    Some((time, zone))
}

impl Moment {
    pub(super) fn zone(&self) -> &TimeZone {
        match self {
            Self::At(moment) => moment.time_zone(),
            Self::Clock(_, zone) => zone,
        }
    }

    /// A clock's time is on the day of the `last` file, unless that day has not reached it and the files go back to the
    /// day before.
    pub(super) fn among(&self, [first, last]: [Timestamp; 2]) -> Result<Timestamp> {
        let on = self.on_day_of(last)?;
        let has_earlier_day = first < on.start_of_day()?.timestamp();
        let is_earlier = matches!(self, Self::Clock(..)) && on.timestamp() > last && has_earlier_day;
        Ok(if is_earlier { on.yesterday()? } else { on }.timestamp())
    }

    /// A clock's time is on the day of `from`, or past midnight if the files go on until that next day.
    pub(super) fn after(&self, from: Timestamp, last: Timestamp) -> Result<Timestamp> {
        let on = self.on_day_of(from)?;
        let has_later_day = last > on.end_of_day()?.timestamp();
        let is_later = matches!(self, Self::Clock(..)) && on.timestamp() < from && has_later_day;
        Ok(if is_later { on.tomorrow()? } else { on }.timestamp())
    }

    fn on_day_of(&self, other: Timestamp) -> Result<Zoned> {
        Ok(match self {
            Self::At(moment) => moment.clone(),
            Self::Clock(time, zone) => {
                zone.to_datetime(other).date().to_datetime(*time).to_zoned(zone.clone())?
            }
        })
    }
}
