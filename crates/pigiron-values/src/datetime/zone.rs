//! Time zones: a fixed offset, or a named zone with its history.

use std::fmt;

use chrono::{Offset, TimeZone};
use chrono_tz::{TZ_VARIANTS, Tz, TzOffset};

use super::{DAY, HOUR, MINUTE, SECOND, iso};
use crate::{Result, ValueError, print};

/// An offset in milliseconds, or from `NAMED` on a place in the zone database that the binary carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Zone(i32);

const NAMED: i32 = 1 << 30;

impl Zone {
    pub const UTC: Zone = Zone(0);

    /// Less than a day, in milliseconds.
    pub fn fixed(offset: i64) -> Zone {
        Zone(offset as i32)
    }

    /// `Europe/Oslo`, `UTC` or `+05:30`.
    pub fn parse(id: &str) -> Result<Zone> {
        let mut rest = id.as_bytes();
        if let Some(offset) = iso::offset(&mut rest).filter(|_| rest.is_empty()) {
            return Ok(Zone::fixed(offset));
        }
        match id.parse::<Tz>() {
            Ok(Tz::UTC | Tz::Etc__UTC) => Ok(Zone::UTC),
            Ok(named) => Ok(Zone(NAMED + named as i32)),
            Err(_) => Err(ValueError::new(format!(
                "'{id}' is not a time zone; write a name such as 'Europe/Oslo' or an offset such as '+05:30'"
            ))),
        }
    }

    /// In the order of their codes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        TZ_VARIANTS.iter().map(|zone| zone.name())
    }

    #[inline]
    pub fn code(self) -> i32 {
        self.0
    }

    #[inline]
    pub(super) fn from_code(code: i32) -> Zone {
        Zone(code)
    }

    #[inline]
    pub fn is_fixed(self) -> bool {
        self.0 < NAMED
    }

    /// In milliseconds ahead of UTC.
    #[inline]
    pub fn offset_at(self, instant: i64) -> i64 {
        if self.is_fixed() {
            return self.0.into();
        }
        self.rule_at(instant).map_or(0, |rule| i64::from(rule.fix().local_minus_utc()) * SECOND)
    }

    fn named(self) -> Option<Tz> {
        TZ_VARIANTS.get(usize::try_from(self.0.checked_sub(NAMED)?).ok()?).copied()
    }

    pub(super) fn rule_at(self, instant: i64) -> Option<TzOffset> {
        // No zone has a rule this far out, and chrono cannot go much further.
        let instant = chrono::DateTime::from_timestamp_millis(instant.clamp(-(1 << 50), 1 << 50))?;
        Some(self.named()?.offset_from_utc_datetime(&instant.naive_utc()))
    }

    /// When the zone's clocks show `local`: the earlier of two such instants, and none in a gap.
    #[inline]
    pub fn instant_of(self, local: i64) -> Option<i64> {
        if self.is_fixed() {
            return Some(local - i64::from(self.0));
        }
        let mut candidates = [local - DAY, local + DAY].into_iter().map(|near| local - self.offset_at(near));
        candidates.find(|&instant| instant + self.offset_at(instant) == local)
    }

    /// As [`Zone::instant_of`], but a time in a gap moves on by the length of the gap.
    #[inline]
    pub fn instant_near(self, local: i64) -> i64 {
        self.instant_of(local).unwrap_or_else(|| local - self.offset_at(local - DAY))
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        match self.named() {
            Some(named) => return f.write_str(named.name()),
            None if *self == Zone::UTC => return f.write_str("UTC"),
            None => print_offset(self.0.into(), ":", &mut text),
        }
        f.write_str(&String::from_utf8_lossy(&text))
    }
}

/// `+05:30`, with seconds only where there are any.
pub(super) fn print_offset(offset: i64, separator: &str, out: &mut Vec<u8>) {
    out.push(if offset < 0 { b'-' } else { b'+' });
    let offset = offset.abs();
    print::padded(offset / HOUR, 2, out);
    out.extend_from_slice(separator.as_bytes());
    print::padded(offset / MINUTE % 60, 2, out);
    if offset % MINUTE != 0 && !separator.is_empty() {
        out.extend_from_slice(separator.as_bytes());
        print::padded(offset / SECOND % 60, 2, out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_named_zone_survives_its_code() {
        for named in TZ_VARIANTS.into_iter().filter(|named| *named != Tz::Etc__UTC) {
            assert_eq!(Zone::parse(named.name()).unwrap().to_string(), named.name());
        }
    }
}
