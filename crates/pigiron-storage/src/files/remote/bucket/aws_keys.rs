//! AWS credentials, from the first place that has any: the URI, Hadoop's properties, the variables, a web identity,
//! the profile, the container's role and the machine's role.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ini::{Ini, ParseOption};
use object_store::StaticCredentialProvider;
use object_store::aws::{AmazonS3Builder, AwsCredential};
use pigiron_types::Properties;

use super::clients::{S3Settings, retries};
use super::errors::explained;
use crate::files::remote::network;

const NONE_FOUND: &str =
    "there are no AWS credentials in `fs.s3a.access.key`, AWS_ACCESS_KEY_ID or ~/.aws/credentials";

/// Ways to get keys that only AWS's own tools follow.
const INDIRECT: [&str; 4] = ["role_arn", "sso_session", "sso_start_url", "credential_process"];
const EXPORT: &str = "get keys with `eval $(aws configure export-credentials --format env)`";

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The entries for AWS_PROFILE in AWS's two files.
pub struct Profile(Properties);

impl Profile {
    pub fn read() -> io::Result<Profile> {
        let name = variable("AWS_PROFILE").unwrap_or("default".into());
        let files = [("AWS_CONFIG_FILE", ".aws/config"), ("AWS_SHARED_CREDENTIALS_FILE", ".aws/credentials")];
        let path = |(named, usual)| {
            variable(named).map(PathBuf::from).or(Some(Path::new(&variable("HOME")?).join(usual)))
        };
        let mut entries = Properties::new();
        for path in files.into_iter().filter_map(path).filter(|path| path.is_file()) {
            let options =
                ParseOption { enabled_escape: false, enabled_quote: false, ..ParseOption::default() };
            // The parser's own words might quote a key.
            let file = Ini::load_from_file_opt(&path, options).map_err(|_| {
                io::Error::other(format!("cannot read {} as a file of AWS profiles", path.display()))
            })?;
            let sections = [name.clone(), format!("profile {name}")].map(|title| file.section(Some(title)));
            entries.extend(
                sections.into_iter().flatten().flatten().map(|(key, value)| (key.into(), value.into())),
            );
        }
        Ok(Profile(entries))
    }

    pub fn get(&self, key: &str) -> Option<String> {
        self.0.get(key).cloned()
    }
}

pub fn with_credentials(
    client: AmazonS3Builder,
    settings: &S3Settings,
    profile: &Profile,
) -> io::Result<AmazonS3Builder> {
    let refuse = |why: String| Err(io::Error::other(why));
    let providers = settings.get("aws.credentials.provider").unwrap_or_default();
    let anonymous = providers.split(',').position(|class| class.contains("Anonymous"));
    if anonymous == Some(0) {
        return Ok(client.with_skip_signature(true));
    }
    if settings.get("assumed.role.arn").is_some() {
        return refuse(format!("pigiron does not assume the role in `fs.s3a.assumed.role.arn`; {EXPORT}"));
    }
    let (id, secret) = settings.address.keys.clone().unzip();
    let property = |name| settings.get(name).map(str::to_owned);
    let older = |name| {
        ["s3n", "s3"].iter().find_map(|scheme| settings.settings.get(&format!("fs.{scheme}.{name}")).cloned())
    };
    let given = [
        [id, secret, None],
        ["access.key", "secret.key", "session.token"].map(property),
        [older("awsAccessKeyId"), older("awsSecretAccessKey"), None],
        ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"].map(variable),
    ];
    let keys = match given.into_iter().find(|[id, secret, _]| id.is_some() || secret.is_some()) {
        Some(keys) => keys,
        None if variable("AWS_WEB_IDENTITY_TOKEN_FILE").and(variable("AWS_ROLE_ARN")).is_some() => {
            return Ok(client);
        }
        None => match INDIRECT.iter().find(|key| profile.get(key).is_some()) {
            Some(key) => return refuse(format!("pigiron does not follow the AWS profile's {key}; {EXPORT}")),
            None => ["aws_access_key_id", "aws_secret_access_key", "aws_session_token"]
                .map(|key| profile.get(key)),
        },
    };
    match keys {
        [Some(key_id), Some(secret_key), token] => {
            let keys = StaticCredentialProvider::new(AwsCredential { key_id, secret_key, token });
            Ok(client.with_credentials(Arc::new(keys)))
        }
        [None, None, _] if anonymous.is_some() => Ok(client.with_skip_signature(true)),
        [None, None, _] => with_role(client, profile),
        _ => refuse("an AWS access key and its secret key must be given together".into()),
    }
}

fn with_role(client: AmazonS3Builder, profile: &Profile) -> io::Result<AmazonS3Builder> {
    if let Some(name) = variable("AWS_PROFILE").filter(|_| profile.0.is_empty()) {
        return Err(io::Error::other(format!("there is no AWS profile named {name}")));
    }
    let in_pod = variable("AWS_CONTAINER_CREDENTIALS_FULL_URI")
        .and(variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"));
    if in_pod.or(variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI")).is_some() {
        return Ok(client);
    }
    // The library knows neither of these variables.
    if variable("AWS_EC2_METADATA_DISABLED").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
        return Err(io::Error::other(NONE_FOUND));
    }
    let service = variable("AWS_EC2_METADATA_SERVICE_ENDPOINT");
    let client =
        service.iter().fold(client, |client, url| client.with_metadata_endpoint(url.trim_end_matches('/')));
    // Most machines have no such service, and their users should hear so at once.
    let role = client.clone().with_retry(retries(0)).build().map_err(explained)?.credentials().clone();
    let asked = network::wait(async move { role.get_credential().await.map_err(explained) });
    asked
        .map(|_| client)
        .map_err(|why| io::Error::other(format!("{NONE_FOUND}, and the machine has no role: {why}")))
}
