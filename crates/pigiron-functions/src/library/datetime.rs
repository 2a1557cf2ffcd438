//! Making, printing and shifting datetimes, and the distances between them.

use arrow::array::{Array, ArrayRef};
use arrow::datatypes::{Decimal128Type, Int64Type};
use pigiron_types::Type;
use pigiron_values::datetime::{
    self, DAY, DateTime, HOUR, MINUTE, Pattern, Period, SECOND, Zone, months_between, parse_iso,
    years_between,
};
use pigiron_values::{Result, ValueError};

use crate::call::Call;
use crate::catalog::{Catalog, Function};
use crate::rows::{Output, Writer, Written};

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add(
            "ToDate ToDateISO ToDate2ARGS ToDate3ARGS",
            "From ISO 8601 text, which keeps its offset; from milliseconds; or from text in a pattern, in the given \
             or default zone. Text that does not fit fails the job.",
        )
        .example("ToDate('4 Mar 2021', 'd MMM yyyy', 'Europe/Oslo')", "2021-03-04T00:00:00.000+01:00")
        .form("chararray -> datetime", |call| {
            let zone = call.zone();
            call.map::<&[u8], _>(|text| from_iso(text, zone))
        })
        .form("milliseconds: long -> datetime", |call| {
            let millis = call.array(0)?;
            let times = call.cast(&millis, &Type::DateTime)?;
            if times.null_count() > millis.null_count() {
                in_range(None)?;
            }
            Ok(times)
        })
        .form("chararray, pattern: chararray -> datetime", |call| from_pattern::<&[u8]>(call, |text| (text, None)))
        .form("chararray, pattern: chararray, zone: chararray -> datetime", |call| {
            from_pattern::<(&[u8], Option<&str>, &str)>(call, |(text, _, zone)| (text, Some(zone)))
        });
    catalog
        .add("ToString", "As ISO 8601 text, or in a pattern, in the value's own zone.")
        .example("ToString(ToDate('2021-03-04'), 'EEE d MMMM')", "Thu 4 March")
        .form("datetime -> chararray", |call| call.map::<DateTime, _>(as_iso))
        .form("datetime, pattern: chararray -> chararray", to_pattern);
    catalog
        .add("CurrentTime", "When the job started; the same for every row.")
        .example("(GetYear(CurrentTime()) > 2020 ? 'later' : 'earlier')", "later")
        .form("-> datetime", |call| {
            let now = DateTime::new(call.site.settings.start_millis, call.zone());
            Ok(datetime::array(std::iter::repeat_n(now, call.rows)))
        });
    catalog
        .add(
            "AddDuration",
            "Adds an ISO 8601 period, from its largest unit down. A day keeps the clock time.",
        )
        .example("AddDuration(ToDate('2021-01-31T00:00Z'), 'P1M')", "2021-02-28T00:00:00.000Z")
        .form("datetime, period: chararray -> datetime", |call| shift(call, 1));
    catalog
        .add("SubtractDuration", "Subtracts an ISO 8601 period, from its largest unit down.")
        .example("SubtractDuration(ToDate('2021-03-01T00:00Z'), 'PT1H')", "2021-02-28T23:00:00.000Z")
        .form("datetime, period: chararray -> datetime", |call| shift(call, -1));
    declare_distances(catalog);
}

fn declare_distances(catalog: &mut Catalog) {
    catalog
        .add("YearsBetween", "Whole calendar years from `start` to `end`.")
        .example("YearsBetween(ToDate('2021-06-14'), ToDate('2000-06-15'))", "20")
        .distance(years_between);
    catalog
        .add("MonthsBetween", "Whole calendar months from `start` to `end`.")
        .example("MonthsBetween(ToDate('2021-02-28'), ToDate('2021-01-31'))", "1")
        .distance(months_between);
    catalog
        .add("WeeksBetween", "Whole spans of 168 hours from `start` to `end`.")
        .example("WeeksBetween(ToDate('2021-01-20'), ToDate('2021-01-01'))", "2")
        .distance(elapsed::<{ 7 * DAY }>);
    catalog
        .add("DaysBetween", "Whole spans of 24 hours from `start` to `end`.")
        .example("DaysBetween(ToDate('2021-01-01'), ToDate('2021-01-20'))", "-19")
        .distance(elapsed::<DAY>);
    catalog
        .add("HoursBetween", "Whole hours from `start` to `end`.")
        .example("HoursBetween(ToDate(9000000L), ToDate(0L))", "2")
        .distance(elapsed::<HOUR>);
    catalog
        .add("MinutesBetween", "Whole minutes from `start` to `end`.")
        .example("MinutesBetween(ToDate(150000L), ToDate(0L))", "2")
        .distance(elapsed::<MINUTE>);
    catalog
        .add("SecondsBetween", "Whole seconds from `start` to `end`.")
        .example("SecondsBetween(ToDate(2500L), ToDate(0L))", "2")
        .distance(elapsed::<SECOND>);
    catalog
        .add("MilliSecondsBetween", "Milliseconds from `start` to `end`.")
        .example("MilliSecondsBetween(ToDate(2500L), ToDate(0L))", "2500")
        .distance(elapsed::<1>);
}

impl Function {
    fn distance(&mut self, between: impl Fn(DateTime, DateTime) -> i64 + Send + Sync + 'static) {
        self.form("end: datetime, start: datetime -> long", move |call| {
            call.binary::<Decimal128Type, Int64Type>(|end, start| {
                between(DateTime::unpack(end), DateTime::unpack(start))
            })
        });
    }
}

impl Call<'_> {
    pub fn zone(&self) -> Zone {
        self.site.settings.zone()
    }

    pub fn this_year(&self) -> i64 {
        DateTime { millis: self.site.settings.start_millis, zone: Zone::UTC }.date().year
    }
}

pub(super) fn elapsed<const UNIT: i64>(end: DateTime, start: DateTime) -> i64 {
    end.millis.saturating_sub(start.millis) / UNIT
}

pub(super) fn in_range(time: Option<DateTime>) -> Result<DateTime> {
    time.ok_or_else(|| ValueError::new(format!("the result lies beyond the year {}", datetime::MAX_YEAR)))
}

#[inline]
pub(super) fn from_iso(text: &[u8], zone: Zone) -> Result<DateTime> {
    parse_iso(text, zone).ok_or_else(|| {
        ValueError::bad_text(text, format_args!("is not an ISO 8601 time that exists in {zone}"))
    })
}

#[inline]
pub(super) fn as_iso(time: DateTime) -> Written<impl FnOnce(&mut Vec<u8>) -> Result<bool>> {
    Written(move |out| {
        time.print(out);
        Ok(true)
    })
}

/// `parts` picks the text and the name of any zone from the arguments.
fn from_pattern<'a, A: crate::rows::Args<'a>>(
    call: &Call<'a>,
    parts: impl Fn(A) -> (&'a [u8], Option<&'a str>),
) -> Result<ArrayRef> {
    let (mut out, this_year) = (call.output::<DateTime>(), call.this_year());
    let mut last_zone = (None::<&str>, call.zone());
    for (rows, source) in call.runs(1)? {
        let pattern = source.map(|source| (source, call.compiled(source, Pattern::new)));
        call.map_rows(rows, &mut out, |args: A| -> Result<_> {
            let ((text, zone_name), Some((source, pattern))) = (parts(args), &pattern) else {
                return Ok(None);
            };
            if let Some(name) = zone_name
                .filter(|name| last_zone.0.is_none_or(|last| !std::ptr::eq(last, *name) && last != *name))
            {
                last_zone = (zone_name, Zone::parse(name)?);
            }
            let zone = last_zone.1;
            let fails = |why: String| ValueError::bad_text(text, why);
            let reading = pattern.get()?.read(text, this_year);
            let reading = reading.ok_or_else(|| fails(format!("is not a date in the pattern '{source}'")))?;
            let time = reading
                .resolve(zone)
                .ok_or_else(|| fails(format!("is a time that the clocks of {zone} skip")))?;
            Ok(Some(if zone_name.is_some() { DateTime { zone, ..time } } else { time }))
        })?;
    }
    Ok(DateTime::finish(out))
}

fn to_pattern(call: &Call<'_>) -> Result<ArrayRef> {
    let mut out = Writer::new(call.rows);
    for (rows, pattern) in call.runs(1)? {
        let pattern = &pattern.map(|pattern| call.compiled(pattern, Pattern::new));
        call.map_rows(rows, &mut out, |time: DateTime| {
            Written(move |out| {
                let Some(pattern) = pattern else { return Ok(false) };
                pattern.get()?.print(time, out);
                Ok(true)
            })
        })?;
    }
    Ok(out.into_text())
}

fn shift(call: &Call<'_>, sign: i64) -> Result<ArrayRef> {
    let mut out = call.output::<DateTime>();
    for (rows, text) in call.runs(1)? {
        let period = text.map(|text| Period::parse(text.as_bytes()).ok_or(text));
        call.map_rows(rows, &mut out, |time: DateTime| {
            period.map(|period| match period {
                Ok(period) => in_range(period.add_to(time, sign)),
                Err(text) => {
                    Err(ValueError::new(format!("'{text}' is not an ISO 8601 period such as 'P1DT2H'")))
                }
            })
        })?;
    }
    Ok(DateTime::finish(out))
}
