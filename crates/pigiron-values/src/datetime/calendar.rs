//! The proleptic Gregorian calendar, over a range of years far wider than chrono's.

use super::MAX_YEAR;

const DAYS_IN_400_YEARS: u64 = 146_097;
/// Counting from this many 400-year cycles before 1 March of year 0 keeps the arithmetic unsigned.
const CYCLES: i64 = 1 << 22;
const EPOCH: i64 = 719_468 + CYCLES * DAYS_IN_400_YEARS as i64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Date {
    pub year: i64,
    pub month: i64,
    pub day: i64,
}

impl Date {
    /// `None` for a day that does not exist.
    #[inline]
    pub fn new(year: i64, month: i64, day: i64) -> Option<Date> {
        let exists = (-MAX_YEAR..=MAX_YEAR).contains(&year)
            && (1..=12).contains(&month)
            && (1..=days_in_month(year, month)).contains(&day);
        exists.then_some(Date { year, month, day })
    }

    /// From days since 1970-01-01. Years are counted from March, so that the leap day comes last.
    #[inline]
    pub fn from_days(days: i64) -> Date {
        let quarter_days = 4 * (days + EPOCH) as u64 + 3;
        let (century, in_century) =
            (quarter_days / DAYS_IN_400_YEARS, (quarter_days % DAYS_IN_400_YEARS) as u32 | 3);
        let (year, in_year) = (in_century / 1461, in_century % 1461 / 4);
        let month_and_day = 2141 * in_year + 197_913;
        let next_year = i64::from(in_year >= 306);
        Date {
            year: (century * 100) as i64 + i64::from(year) - CYCLES * 400 + next_year,
            month: i64::from(month_and_day >> 16) - 12 * next_year,
            day: i64::from((month_and_day & 0xffff) / 2141 + 1),
        }
    }

    #[inline]
    pub fn days(self) -> i64 {
        let early = i64::from(self.month <= 2);
        let (year, month) = ((self.year + CYCLES * 400 - early) as u64, (self.month + 12 * early) as u64);
        (year * 1461 / 4 - year / 100 + year / 400 + (979 * month - 2919) / 32) as i64 + self.day - 1 - EPOCH
    }

    pub fn from_ordinal(year: i64, day: i64) -> Option<Date> {
        let date = Date::from_days(Date::new(year, 1, 1)?.days() + day - 1);
        (date.year == year).then_some(date)
    }

    /// From ISO 8601's year, week and weekday.
    pub fn from_week(year: i64, week: i64, weekday: i64) -> Option<Date> {
        let in_first_week = Date::new(year, 1, 4)?;
        let date = Date::from_days(in_first_week.days() - in_first_week.weekday() + (week - 1) * 7 + weekday);
        (date.week() == (year, week)).then_some(date)
    }

    /// From 1.
    pub fn ordinal(self) -> i64 {
        self.days() - Date { month: 1, day: 1, ..self }.days() + 1
    }

    /// Monday is 1.
    #[inline]
    pub fn weekday(self) -> i64 {
        (self.days() + 3).rem_euclid(7) + 1
    }

    /// ISO 8601's year and week: those of the week's Thursday.
    #[inline]
    pub fn week(self) -> (i64, i64) {
        let thursday = Date::from_days(self.days() - self.weekday() + 4);
        (thursday.year, (thursday.ordinal() + 6) / 7)
    }

    /// Keeps the day of the month where the new month has it, and else takes the last.
    #[inline]
    pub fn plus_months(self, months: i64) -> Option<Date> {
        let months = (self.year * 12 + self.month - 1).checked_add(months)?;
        let (year, month) = (months.div_euclid(12), months.rem_euclid(12) + 1);
        (year.abs() <= MAX_YEAR).then(|| Date { year, month, day: self.day.min(days_in_month(year, month)) })
    }
}

#[inline]
pub fn days_in_month(year: i64, month: i64) -> i64 {
    let is_leap = year & if year % 100 == 0 { 15 } else { 3 } == 0;
    std::hint::select_unpredictable(month == 2, 28 + i64::from(is_leap), 30 + ((month ^ (month >> 3)) & 1))
}
