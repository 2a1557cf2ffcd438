//! Calendar arithmetic: ISO 8601 periods such as `P1Y2M3DT4H`, and whole months and years between.

use super::iso::{eat, fraction_digits, signed};
use super::{DAY, Date, DateTime, HOUR, MINUTE, SECOND, days_in_month};

#[derive(Clone, Copy, Debug, Default)]
pub struct Period {
    years: i64,
    months: i64,
    weeks: i64,
    days: i64,
    millis: i64,
}

impl Period {
    /// Each part may be negative, and seconds may have a fraction.
    pub fn parse(mut text: &[u8]) -> Option<Period> {
        let text = &mut text;
        eat(text, b'P').then_some(())?;
        let [years, months, weeks, days] = b"YMWD".map(|unit| part(text, unit, 1));
        let mut millis = 0;
        if eat(text, b'T') {
            millis = part(text, b'H', HOUR) + part(text, b'M', MINUTE) + part(text, b'S', SECOND);
        }
        text.is_empty().then_some(Period { years, months, weeks, days, millis })
    }

    /// Adds the period `sign` times. Units go from the largest down, and each keeps the clock time
    /// and stays within the month. `None` if the result is out of range.
    #[inline]
    pub fn add_to(self, mut time: DateTime, sign: i64) -> Option<DateTime> {
        for months in [self.years * 12, self.months].into_iter().filter(|&months| months != 0) {
            let local = time.date().plus_months(sign * months)?.days() * DAY + time.local().rem_euclid(DAY);
            time = DateTime::new(time.zone.instant_near(local), time.zone)?;
        }
        for days in [self.weeks * 7, self.days].into_iter().filter(|&days| days != 0) {
            let local = DateTime::new(time.local().checked_add(sign * days * DAY)?, time.zone)?.millis;
            time = DateTime::new(time.zone.instant_near(local), time.zone)?;
        }
        DateTime::new(time.millis.checked_add(sign * self.millis)?, time.zone)
    }
}

/// Takes a count of this unit, if one is next, and gives it times `size`.
fn part(text: &mut &[u8], unit: u8, size: i64) -> i64 {
    let mut rest = *text;
    let Some(count) = signed(&mut rest, 10) else { return 0 };
    let has_fraction = unit == b'S' && (eat(&mut rest, b'.') || eat(&mut rest, b','));
    let fraction = if has_fraction { fraction_digits(&mut rest, 18, size).unwrap_or(0) } else { 0 };
    if !eat(&mut rest, unit) {
        return 0;
    }
    let negative = std::mem::replace(text, rest).starts_with(b"-");
    count * size + if negative { -fraction } else { fraction }
}

/// The dates and times of day of both, the later first, in the zone of `start`; and the sign of `end - start`.
fn in_order(end: DateTime, start: DateTime) -> ([(Date, i64); 2], i64) {
    let (end, start) = (DateTime { zone: start.zone, ..end }.local(), start.local());
    let split = |local: i64| (Date::from_days(local.div_euclid(DAY)), local.rem_euclid(DAY));
    ([split(end.max(start)), split(end.min(start))], end.cmp(&start) as i64)
}

/// The last day of a month completes a month begun on any later day.
pub fn months_between(end: DateTime, start: DateTime) -> i64 {
    let ([(late, late_time), (early, early_time)], sign) = in_order(end, start);
    let early_day =
        if late.day == days_in_month(late.year, late.month) { early.day.min(late.day) } else { early.day };
    let short = (late.day, late_time) < (early_day, early_time);
    sign * ((late.year - early.year) * 12 + late.month - early.month - i64::from(short))
}

/// 29 February counts as the 28th when the other year has none.
pub fn years_between(end: DateTime, start: DateTime) -> i64 {
    let ([(late, late_time), (early, early_time)], sign) = in_order(end, start);
    let early_day = early.day.min(days_in_month(late.year, early.month));
    let short = (late.month, late.day, late_time) < (early.month, early_day, early_time);
    sign * (late.year - early.year - i64::from(short))
}
