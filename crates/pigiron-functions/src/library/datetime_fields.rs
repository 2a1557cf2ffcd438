//! The fields of a datetime, as the clocks of its own zone show them.

use std::sync::LazyLock;

use arrow::datatypes::{Decimal128Type, Int32Type, Int64Type};
use pigiron_values::datetime::{DAY, Date, DateTime, HOUR, MINUTE, SECOND};

use crate::catalog::{Catalog, Function};

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add("GetYear", "The year.")
        .example("GetYear(ToDate('2021-03-04'))", "2021")
        .date_field(|date| date.year);
    catalog
        .add("GetMonth", "The month, from 1.")
        .example("GetMonth(ToDate('2021-03-04'))", "3")
        .date_field(|date| date.month);
    catalog
        .add("GetDay", "The day of the month.")
        .example("GetDay(ToDate('2021-03-04'))", "4")
        .date_field(|date| date.day);
    catalog
        .add("GetHour", "The hour, from 0 to 23, in the value's own zone.")
        .example("GetHour(ToDate('2021-03-04T05:06+02:00'))", "5")
        .field(|time| time.local().rem_euclid(DAY) / HOUR);
    catalog
        .add("GetMinute", "The minute of the hour.")
        .example("GetMinute(ToDate('2021-03-04T05:06'))", "6")
        .field(|time| time.local().rem_euclid(HOUR) / MINUTE);
    catalog
        .add("GetSecond", "The second of the minute.")
        .example("GetSecond(ToDate('2021-03-04T05:06:07'))", "7")
        .field(|time| time.local().rem_euclid(MINUTE) / SECOND);
    catalog
        .add("GetMilliSecond", "The millisecond of the second.")
        .example("GetMilliSecond(ToDate('2021-03-04T05:06:07.08'))", "80")
        .field(|time| time.local().rem_euclid(SECOND));
    catalog
        .add("GetWeek", "The ISO 8601 week, which starts on Monday.")
        .example("GetWeek(ToDate('2021-01-03'))", "53")
        .date_field(|date| date.week().1);
    catalog
        .add("GetWeekYear", "The year that the ISO 8601 week belongs to.")
        .example("GetWeekYear(ToDate('2021-01-03'))", "2020")
        .date_field(|date| date.week().0);
    catalog
        .add("ToMilliSeconds", "Milliseconds since the start of 1970 in UTC.")
        .example("ToMilliSeconds(ToDate('1970-01-01T00:00:01Z'))", "1000")
        .form("datetime -> long", |call| {
            call.unary::<Decimal128Type, Int64Type>(|time| DateTime::unpack(time).millis)
        });
    catalog
        .add("ToUnixTime", "Whole seconds since the start of 1970 in UTC, rounded toward zero.")
        .example("ToUnixTime(ToDate('1970-01-01T00:01:00.9Z'))", "60")
        .form("datetime -> long", |call| {
            call.unary::<Decimal128Type, Int64Type>(|time| DateTime::unpack(time).millis / SECOND)
        });
}

/// The days from 1970 to 2059, whose fields are looked up.
const USUAL_DAYS: i64 = 1 << 15;

impl Function {
    fn date_field(&mut self, get: fn(Date) -> i64) {
        let usual = LazyLock::new(move || -> Vec<i16> {
            (0..USUAL_DAYS).map(|days| get(Date::from_days(days)) as i16).collect()
        });
        self.form("datetime -> int", move |call| {
            let usual = &usual[..];
            call.unary::<Decimal128Type, Int32Type>(|time| {
                let time = DateTime::unpack(time);
                // A time before 1970 wraps around, far past the table.
                usual
                    .get((time.local() as u64 / DAY as u64) as usize)
                    .map_or_else(|| get(time.date()) as i32, |field| (*field).into())
            })
        });
    }
    fn field(&mut self, get: impl Fn(DateTime) -> i64 + Send + Sync + 'static) {
        self.form("datetime -> int", move |call| {
            call.unary::<Decimal128Type, Int32Type>(|time| get(DateTime::unpack(time)) as i32)
        });
    }
}
