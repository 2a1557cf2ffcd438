//! From Hadoop's properties and each cloud's variables to a client.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey, resolve_bucket_region};
use object_store::azure::MicrosoftAzureBuilder;
use object_store::gcp::GoogleCloudStorageBuilder;
use object_store::{BackoffConfig, ClientConfigKey, ClientOptions, RetryConfig};
use pigiron_types::Properties;

use super::Store;
use super::aws_keys::{Profile, variable, with_credentials};
use super::errors::explained;
use crate::files::remote::{Address, network};

const RETRIES: usize = 10;
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// For one request with its body: eight parts at once must get through a slow line.
const REQUEST_TIME: &str = "5m";

/// The client, and one name for the schemes that reach the same buckets.
pub fn connect(address: &Address, settings: &Properties) -> io::Result<(&'static str, Arc<dyn Store>)> {
    let (root, timeout) = (address.root(), ClientConfigKey::Timeout);
    Ok(match address.scheme.as_str() {
        "gs" => {
            let mut client =
                GoogleCloudStorageBuilder::from_env().with_url(root).with_retry(retries(RETRIES));
            if let Some(file) = settings.get("fs.gs.auth.service.account.json.keyfile") {
                client = client.with_service_account_path(file);
            }
            let client =
                client.with_config(object_store::gcp::GoogleConfigKey::Client(timeout), REQUEST_TIME);
            ("gs", Arc::new(client.build().map_err(explained)?))
        }
        "abfs" | "abfss" => {
            let mut client = MicrosoftAzureBuilder::from_env().with_url(root).with_retry(retries(RETRIES));
            let account = address.authority.rsplit('@').next().unwrap_or_default();
            if let Some(key) = settings.get(&format!("fs.azure.account.key.{account}")) {
                client = client.with_access_key(key);
            }
            let client =
                client.with_config(object_store::azure::AzureConfigKey::Client(timeout), REQUEST_TIME);
            ("abfs", Arc::new(client.build().map_err(explained)?))
        }
        _ => {
            let client = s3(&S3Settings { address, settings })?;
            let client = client.with_config(AmazonS3ConfigKey::Client(timeout), REQUEST_TIME);
            ("s3", Arc::new(client.build().map_err(explained)?))
        }
    })
}

pub fn retries(max_retries: usize) -> RetryConfig {
    let backoff = BackoffConfig { max_backoff: LONGEST_PAUSE, ..BackoffConfig::default() };
    RetryConfig { backoff, max_retries, ..RetryConfig::default() }
}

pub struct S3Settings<'a> {
    pub(super) address: &'a Address,
    pub settings: &'a Properties,
}

impl S3Settings<'_> {
    /// `fs.s3a.bucket.BUCKET.NAME`, or else `fs.s3a.NAME`.
    pub fn get(&self, name: &str) -> Option<&str> {
        let keys = [format!("fs.s3a.bucket.{}.{name}", self.address.authority), format!("fs.s3a.{name}")];
        keys.iter()
            .find_map(|key| self.settings.get(key))
            .map(|value| value.trim())
            .filter(|value| !value.is_empty())
    }

    fn is(&self, name: &str, value: &str) -> bool {
        self.get(name).is_some_and(|given| given.eq_ignore_ascii_case(value))
    }
}

fn s3(settings: &S3Settings) -> io::Result<AmazonS3Builder> {
    let (bucket, profile) = (settings.address.authority.clone(), Profile::read()?);
    let attempts = settings.get("attempts.maximum").map_or(Ok(RETRIES), str::parse);
    let attempts = attempts.map_err(|_| io::Error::other("`fs.s3a.attempts.maximum` must be a number"))?;
    let client = AmazonS3Builder::from_env().with_bucket_name(&bucket).with_retry(retries(attempts));
    let mut client = with_encryption(with_credentials(client, settings, &profile)?, settings)?;
    if settings.is("requester.pays.enabled", "true") {
        client = client.with_request_payer(true);
    }

    let own_region = settings.get("endpoint.region").map(str::to_owned);
    let usual_region = variable("AWS_REGION").or(variable("AWS_DEFAULT_REGION")).or(profile.get("region"));
    let region = match endpoint(settings, &profile) {
        Some(endpoint) => {
            let region = own_region.or(region_in(&endpoint)).or(usual_region);
            client = client.with_allow_http(endpoint.starts_with("http:"));
            client = client.with_config(AmazonS3ConfigKey::S3Endpoint, endpoint);
            region
        }
        // As with Hadoop, a bucket may be in any region.
        None => {
            let ask =
                async move { resolve_bucket_region(&bucket, &ClientOptions::new()).await.map_err(explained) };
            own_region.or_else(|| network::wait(ask).ok()).or(usual_region)
        }
    };
    Ok(region.into_iter().fold(client, AmazonS3Builder::with_region))
}

fn endpoint(settings: &S3Settings, profile: &Profile) -> Option<String> {
    let named = settings.get("endpoint").filter(|host| *host != "s3.amazonaws.com").map(str::to_owned);
    let variables = ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"];
    let named = named.or(variables.into_iter().find_map(variable)).or(profile.get("endpoint_url"))?;
    let scheme = if settings.is("connection.ssl.enabled", "false") { "http" } else { "https" };
    Some(if named.contains("://") { named } else { format!("{scheme}://{named}") })
}

/// `eu-west-1` in `https://s3.eu-west-1.amazonaws.com`, and in the older `s3-eu-west-1`.
fn region_in(endpoint: &str) -> Option<String> {
    let name =
        endpoint.split_once(".amazonaws.com")?.0.trim_end_matches(".vpce").rsplit(['.', '/']).next()?;
    Some(name.trim_start_matches("s3-").to_owned()).filter(|region| region.contains('-'))
}

/// An unknown method is refused, because going on would store the rows without it.
fn with_encryption(client: AmazonS3Builder, settings: &S3Settings) -> io::Result<AmazonS3Builder> {
    let method = settings.get("encryption.algorithm").or(settings.get("server-side-encryption-algorithm"));
    let key = settings.get("encryption.key").or(settings.get("server-side-encryption.key"));
    let by_name = |client: AmazonS3Builder, name| {
        Ok(client.with_config("aws_server_side_encryption".parse().map_err(explained)?, name))
    };
    match (method, key) {
        (None, _) => Ok(client),
        (Some("AES256"), _) => by_name(client, "AES256"),
        (Some("SSE-KMS"), None) => by_name(client, "aws:kms"),
        (Some("DSSE-KMS"), None) => by_name(client, "aws:kms:dsse"),
        (Some("SSE-KMS"), Some(key)) => Ok(client.with_sse_kms_encryption(key)),
        (Some("DSSE-KMS"), Some(key)) => Ok(client.with_dsse_kms_encryption(key)),
        (Some("SSE-C"), Some(key)) => Ok(client.with_ssec_encryption(key)),
        _ => Err(io::Error::other(
            "`fs.s3a.encryption.algorithm` may be AES256, SSE-KMS, DSSE-KMS, or SSE-C with a key",
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::region_in;

    #[test]
    fn an_aws_endpoint_names_its_region() {
        for host in
            ["s3.eu-west-1", "s3-eu-west-1", "s3.dualstack.eu-west-1", "bucket.vpce-1a.s3.eu-west-1.vpce"]
        {
            assert_eq!(region_in(&format!("https://{host}.amazonaws.com")).as_deref(), Some("eu-west-1"));
        }
        assert_eq!([region_in("https://s3.amazonaws.com"), region_in("http://my-minio:9000")], [None, None]);
    }
}
