//! Datetimes as Joda-Time has them: an instant in milliseconds, and the zone that it is seen in.

mod calendar;
mod iso;
mod pattern;
mod period;
mod reading;
mod template;
mod zone;

use std::sync::Arc;

use arrow::array::{ArrayRef, Decimal128Array};
pub use calendar::{Date, days_in_month};
pub use iso::{parse_iso, parse_strict_iso};
pub use pattern::Pattern;
pub use period::{Period, months_between, years_between};
pub use reading::Reading;
pub use zone::Zone;

use crate::layout::DATETIME;
use crate::print;

pub const SECOND: i64 = 1000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// Years reach this far either side of zero, which leaves room to add offsets without overflow.
pub const MAX_YEAR: i64 = 292_000_000;
const MAX_MILLIS: i64 = MAX_YEAR * 146_097 / 400 * DAY;

#[derive(Clone, Copy, Debug)]
pub struct DateTime {
    /// Since the epoch.
    pub millis: i64,
    pub zone: Zone,
}

impl DateTime {
    /// `None` beyond [`MAX_YEAR`].
    #[inline]
    pub fn new(millis: i64, zone: Zone) -> Option<DateTime> {
        (-MAX_MILLIS..=MAX_MILLIS).contains(&millis).then_some(DateTime { millis, zone })
    }

    /// The form that arrays hold.
    #[inline]
    pub fn pack(self) -> i128 {
        i128::from(self.millis) << 64 | i128::from(self.zone.code() as u32)
    }

    #[inline]
    pub fn unpack(packed: i128) -> DateTime {
        DateTime { millis: (packed >> 64) as i64, zone: Zone::from_code(packed as i32) }
    }

    /// In milliseconds ahead of UTC.
    #[inline]
    pub fn offset(self) -> i64 {
        self.zone.offset_at(self.millis)
    }

    /// What the zone's clocks show, in milliseconds since they showed the start of 1970.
    #[inline]
    pub fn local(self) -> i64 {
        self.millis + self.offset()
    }

    #[inline]
    pub fn date(self) -> Date {
        Date::from_days(self.local().div_euclid(DAY))
    }

    /// `2021-03-04T05:06:07.000+02:00`.
    pub fn print(self, out: &mut Vec<u8>) {
        let offset = self.offset();
        let local = self.millis + offset;
        let (date, time) = (Date::from_days(local.div_euclid(DAY)), local.rem_euclid(DAY));
        print::padded(date.year, 4, out);
        let parts =
            [date.month, date.day, time / HOUR, time / MINUTE % 60, time / SECOND % 60, time % SECOND / 10];
        let mut text = *b"-00-00T00:00:00.000";
        for (index, part) in parts.into_iter().enumerate() {
            text[3 * index + 1] += part as u8 / 10;
            text[3 * index + 2] += part as u8 % 10;
        }
        text[18] += (time % 10) as u8;
        out.extend_from_slice(&text);
        if offset == 0 { out.push(b'Z') } else { zone::print_offset(offset, ":", out) }
    }
}

pub fn array(values: impl Iterator<Item = Option<DateTime>>) -> ArrayRef {
    Arc::new(
        values.map(|value| value.map(DateTime::pack)).collect::<Decimal128Array>().with_data_type(DATETIME),
    )
}
