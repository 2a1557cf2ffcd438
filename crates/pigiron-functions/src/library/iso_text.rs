//! Piggybank's functions on times that are held as text.

use arrow::array::ArrayRef;
use pigiron_values::Result;
use pigiron_values::datetime::{
    DAY, Date, DateTime, HOUR, MINUTE, Pattern, SECOND, Zone, months_between, years_between,
};

use super::datetime::{as_iso, elapsed, from_iso, in_range};
use crate::call::Call;
use crate::catalog::{Catalog, Function};
use crate::rows::{Writer, Written};

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add(
            ".datetime.convert.CustomFormatToISO",
            "Text in a pattern as ISO 8601 text; null if it does not fit.",
        )
        .example("CustomFormatToISO('4/3/2021 +0100', 'd/M/yyyy Z')", "2021-03-04T00:00:00.000+01:00")
        .form("chararray, pattern: chararray -> chararray", custom_to_iso);
    catalog
        .add(".datetime.convert.ISOToUnix", "ISO 8601 text as milliseconds since 1970.")
        .example("ISOToUnix('1970-01-01T00:00:01Z')", "1000")
        .form("chararray -> long", |call| {
            let zone = call.zone();
            call.map::<&[u8], _>(|text| from_iso(text, zone).map(|time| time.millis))
        });
    catalog
        .add(".datetime.convert.UnixToISO", "Milliseconds since 1970 as ISO 8601 text in the default zone.")
        .example("UnixToISO(1000L)", "1970-01-01T00:00:01.000Z")
        .form("long -> chararray", |call| {
            let zone = call.zone();
            call.map::<i64, _>(|millis| in_range(DateTime::new(millis, zone)).map(as_iso))
        });
    catalog
        .add(
            ".datetime.DiffDate",
            "Days from `start` to `end`, both written as yyyyMMdd; null for other text.",
        )
        .example("DiffDate('20200301', '20200228')", "2")
        .form("end: chararray, start: chararray -> int", |call| {
            let (pattern, zone, this_year) = (Pattern::simple("yyyyMMdd")?, call.zone(), call.this_year());
            let read = |text| pattern.read(text, this_year)?.resolve(zone);
            call.map::<(&[u8], &[u8]), _>(
                |(end, start)| Some(elapsed::<DAY>(read(end)?, read(start)?) as i32),
            )
        });
    catalog
        .add(
            ".util.apachelogparser.DateExtractor",
            "The time of an access log in another pattern of Java's `SimpleDateFormat`, by default its day in GMT.",
        )
        .options(&["the pattern to read (left out if there is only one)", "the pattern to write", "the zone"])
        .example("DateExtractor('03/Mar/2021:23:30:00 -0500')", "2021-03-04")
        .form("chararray -> chararray", extract_date);
    declare_distances(catalog);
    declare_truncations(catalog);
}

fn declare_distances(catalog: &mut Catalog) {
    catalog
        .add(".datetime.diff.ISOYearsBetween", "Whole calendar years from `start` to `end`.")
        .example("ISOYearsBetween('2021-06-14', '2019-06-15')", "1")
        .text_distance(years_between);
    catalog
        .add(".datetime.diff.ISOMonthsBetween", "Whole calendar months from `start` to `end`.")
        .example("ISOMonthsBetween('2021-06-14', '2019-06-15')", "23")
        .text_distance(months_between);
    catalog
        .add(
            ".datetime.diff.ISODaysBetween",
            "Whole days from `start` to `end`, by the clocks of the default zone.",
        )
        .example("ISODaysBetween('2021-06-15', '2021-06-13')", "2")
        .text_distance(|end, start| end.local().saturating_sub(start.local()) / DAY);
    catalog
        .add(".datetime.diff.ISOHoursBetween", "Whole hours from `start` to `end`.")
        .example("ISOHoursBetween('2021-06-15T02:30', '2021-06-15')", "2")
        .text_distance(elapsed::<HOUR>);
    catalog
        .add(".datetime.diff.ISOMinutesBetween", "Whole minutes from `start` to `end`.")
        .example("ISOMinutesBetween('2021-06-15T02:30', '2021-06-15')", "150")
        .text_distance(elapsed::<MINUTE>);
    catalog
        .add(".datetime.diff.ISOSecondsBetween", "Whole seconds from `start` to `end`.")
        .example("ISOSecondsBetween('2021-06-15T00:02', '2021-06-15')", "120")
        .text_distance(elapsed::<SECOND>);
}

fn declare_truncations(catalog: &mut Catalog) {
    catalog
        .add(".datetime.truncate.ISOToYear", "The start of the year.")
        .example("ISOToYear('2021-06-17T10:20:30.4Z')", "2021-01-01T00:00:00.000Z")
        .truncates(|time| Date { month: 1, day: 1, ..time.date() }.days() * DAY);
    catalog
        .add(".datetime.truncate.ISOToMonth", "The start of the month.")
        .example("ISOToMonth('2021-06-17T10:20:30.4Z')", "2021-06-01T00:00:00.000Z")
        .truncates(|time| Date { day: 1, ..time.date() }.days() * DAY);
    catalog
        .add(".datetime.truncate.ISOToWeek", "The start of the week, on Monday.")
        .example("ISOToWeek('2021-06-17T10:20:30.4Z')", "2021-06-14T00:00:00.000Z")
        .truncates(|time| floor::<DAY>(time) - (time.date().weekday() - 1) * DAY);
    catalog
        .add(".datetime.truncate.ISOToDay", "The start of the day, in the text's own offset.")
        .example("ISOToDay('2021-06-17T10:20:30.4+02:00')", "2021-06-17T00:00:00.000+02:00")
        .truncates(floor::<DAY>);
    catalog
        .add(".datetime.truncate.ISOToHour", "The start of the hour.")
        .example("ISOToHour('2021-06-17T10:20:30.4Z')", "2021-06-17T10:00:00.000Z")
        .truncates(floor::<HOUR>);
    catalog
        .add(".datetime.truncate.ISOToMinute", "The start of the minute.")
        .example("ISOToMinute('2021-06-17T10:20:30.4Z')", "2021-06-17T10:20:00.000Z")
        .truncates(floor::<MINUTE>);
    catalog
        .add(".datetime.truncate.ISOToSecond", "The start of the second.")
        .example("ISOToSecond('2021-06-17T10:20:30.4Z')", "2021-06-17T10:20:30.000Z")
        .truncates(floor::<SECOND>);
}

fn floor<const UNIT: i64>(time: DateTime) -> i64 {
    time.local().div_euclid(UNIT) * UNIT
}

impl Function {
    fn text_distance(&mut self, between: fn(DateTime, DateTime) -> i64) {
        self.form("end: chararray, start: chararray -> long", move |call| {
            let zone = call.zone();
            let read = |text| from_iso(text, zone).map(|time| DateTime { zone, ..time });
            call.map::<(&[u8], &[u8]), Result<_>>(|(end, start)| Ok(between(read(end)?, read(start)?)))
        });
    }

    /// `start` gives the local time to go back to.
    fn truncates(&mut self, start: fn(DateTime) -> i64) {
        self.form("chararray -> chararray", move |call| {
            let zone = call.zone();
            let truncate = |time: DateTime| DateTime { millis: time.zone.instant_near(start(time)), ..time };
            call.map::<&[u8], _>(|text| from_iso(text, zone).map(truncate).map(as_iso))
        });
    }
}

fn custom_to_iso(call: &Call<'_>) -> Result<ArrayRef> {
    let (mut out, zone, this_year) = (Writer::new(call.rows), call.zone(), call.this_year());
    for (rows, pattern) in call.runs(1)? {
        let pattern = pattern.map(|pattern| call.compiled(pattern, Pattern::new));
        call.map_rows(rows, &mut out, |text: &[u8]| -> Result<_> {
            let pattern = pattern.as_ref().map(|pattern| pattern.get()).transpose()?;
            let reading = pattern.and_then(|pattern| pattern.read(text, this_year));
            Ok(reading
                .and_then(|reading| reading.resolve(reading.offset.map_or(zone, Zone::fixed)))
                .map(as_iso))
        })?;
    }
    Ok(out.into_text())
}

fn extract_date(call: &Call<'_>) -> Result<ArrayRef> {
    let (read, write) = match (call.option(0), call.option(1)) {
        (Some(read), Some(write)) => (read, write),
        (write, _) => ("dd/MMM/yyyy:HH:mm:ss Z", write.unwrap_or("yyyy-MM-dd")),
    };
    let (read, write, this_year) = (Pattern::simple(read)?, &Pattern::simple(write)?, call.this_year());
    let zone = Zone::parse(match call.option(2).unwrap_or("GMT") {
        // Java's older names for zones.
        "PST" => "America/Los_Angeles",
        "CST" => "America/Chicago",
        id => id.strip_prefix("GMT").filter(|offset| offset.len() > 2).unwrap_or(id),
    })?;
    call.map::<&[u8], _>(|text| {
        let time = read.read(text, this_year)?.resolve(zone)?;
        Some(Written(move |out| {
            write.print(DateTime { zone, ..time }, out);
            Ok(true)
        }))
    })
}
