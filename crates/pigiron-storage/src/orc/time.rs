//! ORC's timestamps and dates. They are what a clock showed, so as in Pig they are written by this machine's
//! zone, and read as the same clock time in it.

use std::io;

use arrow::array::ArrayRef;
use pigiron_values::Settings;
use pigiron_values::datetime::{self, DateTime, SECOND, Zone};

use crate::binary::damaged;

/// Seconds are counted from the start of 2015, in the writer's zone.
const EPOCH_MILLIS: i64 = 1_420_070_400_000;

const NANOS_PER_MILLI: i64 = 1_000_000;

/// In the low three bits of the nanoseconds: six zeros are left off their end.
const WHOLE_MILLIS: i64 = 5;

pub fn machine_zone() -> Zone {
    Settings::default().zone()
}

/// As Java spells it.
pub fn zone_name(zone: Zone) -> String {
    if zone.is_fixed() && zone != Zone::UTC { format!("GMT{zone}") } else { zone.to_string() }
}

/// A file that names none was written in the reader's.
pub fn parse_zone(name: &str) -> io::Result<Zone> {
    match name {
        "" => Ok(machine_zone()),
        "GMT" => Ok(Zone::UTC),
        _ => Zone::parse(name)
            .or_else(|_| Zone::parse(name.trim_start_matches("GMT")))
            .map_err(|_| io::Error::other(format!("it was written in the unknown time zone {name:?}"))),
    }
}

pub fn epoch_seconds(zone: Zone) -> i64 {
    zone.instant_near(EPOCH_MILLIS) / SECOND
}

/// From seconds since 1970, which were rounded towards zero, and nanoseconds as they are stored.
pub fn millis(seconds: i64, nanos: i64) -> i64 {
    let zeros = if nanos & 7 == 0 { 0 } else { (nanos & 7) as u32 + 1 };
    let fraction = (nanos >> 3).saturating_mul(10i64.pow(zeros)).div_euclid(NANOS_PER_MILLI);
    let whole = seconds.saturating_sub((seconds < 0 && fraction > 0).into());
    whole.saturating_mul(SECOND).saturating_add(fraction)
}

/// Readers take a second off any time before 1970 that has a positive fraction. That cannot work in the last
/// second before 1970, whose fraction therefore stays negative.
pub fn stored_nanos(millis: i64) -> i64 {
    match if millis > -SECOND { millis % SECOND } else { millis.rem_euclid(SECOND) } {
        0 => 0,
        fraction => fraction << 3 | WHOLE_MILLIS,
    }
}

#[derive(Clone, Copy)]
pub struct Zones {
    /// Whose clocks the values were taken from.
    pub written: Zone,
    /// The zone that the datetimes get.
    pub shown: Zone,
}

impl Zones {
    pub fn datetimes(self, instants: impl Iterator<Item = i64>) -> io::Result<ArrayRef> {
        let here = machine_zone();
        let moved = |written: DateTime| {
            if self.written == here { written.millis } else { here.instant_near(written.local()) }
        };
        let values = datetime::array(
            instants.map(|millis| DateTime::new(moved(DateTime::new(millis, self.written)?), self.shown)),
        );
        if values.null_count() == 0 { Ok(values) } else { Err(damaged("a date is millions of years away")) }
    }
}
