//! What a value may depend on besides its inputs.

use std::sync::{Arc, LazyLock};
use std::time::{SystemTime, UNIX_EPOCH};

use pigiron_types::Properties;

use crate::datetime::Zone;
use crate::{Result, ValueError};

const ZONE_PROPERTY: &str = "pig.datetime.default.tz";

#[derive(Clone, Debug, Default)]
pub struct Settings {
    zone: Option<Zone>,
    /// When the job started, in milliseconds since the epoch.
    pub start_millis: i64,
    pub properties: Arc<Properties>,
}

impl Settings {
    pub fn new(properties: &Properties) -> Result<Settings> {
        let parse = |id: &String| {
            Zone::parse(id).map_err(|error| ValueError::new(format!("{ZONE_PROPERTY}: {error}")))
        };
        Ok(Settings {
            zone: properties.get(ZONE_PROPERTY).map(parse).transpose()?,
            start_millis: SystemTime::now()
                .duration_since(UNIX_EPOCH)
                .map_or(0, |since| since.as_millis() as i64),
            properties: Arc::new(properties.clone()),
        })
    }

    /// The zone of datetimes that name none. Only jobs that need it look up the machine's.
    pub fn zone(&self) -> Zone {
        static MACHINE: LazyLock<Zone> = LazyLock::new(|| {
            let id = std::env::var("TZ").ok().or_else(|| iana_time_zone::get_timezone().ok());
            id.and_then(|id| Zone::parse(id.trim_start_matches(':')).ok()).unwrap_or(Zone::UTC)
        });
        self.zone.unwrap_or_else(|| *MACHINE)
    }
}
