//! The servers, each on a free port and in a folder of its own. They end with the tests, however those end.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::sandbox::{Run, Sandbox, files_under};

pub const ACCESS_KEY: &str = "the-access-key";
pub const SECRET_KEY: &str = "the/secret+key";
pub const BUCKET: &str = "data";

/// `$0` is the folder to remove, and the rest is the server's command.
const UNTIL_INPUT_ENDS: &str = r#""$@" >>"$0/log" 2>&1 & read -r _; kill -9 $!; wait; rm -rf "$0""#;

static INSTALLED: LazyLock<PathBuf> = LazyLock::new(|| {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../scripts/services-env");
    let output = Command::new(script).stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap().trim().into()
});

pub struct Server {
    shell: Child,
    folder: PathBuf,
}

impl Server {
    fn start(folder: PathBuf, server: &mut Command) -> Server {
        let mut shell = Command::new("sh");
        shell.args(["-c", UNTIL_INPUT_ENDS]).arg(&folder).arg(server.get_program()).args(server.get_args());
        shell.envs(server.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Server { shell: shell.spawn().unwrap(), folder }
    }

    fn wait_until(&self, is_ready: impl Fn(&str) -> bool) {
        let (start, log) =
            (Instant::now(), || std::fs::read_to_string(self.folder.join("log")).unwrap_or_default());
        while !is_ready(&log()) {
            assert!(start.elapsed() < Duration::from_secs(120), "a server did not start:\n{}", log());
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes its input first.
        self.shell.wait().unwrap();
    }
}

fn new_folder() -> PathBuf {
    tempfile::Builder::new().prefix("server-").tempdir().unwrap().keep()
}

pub fn listen() -> (TcpListener, u16) {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

pub struct Minio {
    server: Server,
    pub port: u16,
}

impl Minio {
    pub fn shared() -> &'static Minio {
        static SHARED: LazyLock<Minio> = LazyLock::new(Minio::start);
        &SHARED
    }

    pub fn start() -> Minio {
        let (folder, port) = (new_folder(), listen().1);
        let (objects, mut minio) =
            (folder.join("objects"), Command::new(INSTALLED.join("programs/bin/minio")));
        std::fs::create_dir_all(objects.join(BUCKET)).unwrap();
        minio
            .arg("server")
            .arg(objects)
            .args(["--address", &format!("127.0.0.1:{port}"), "--certs-dir"])
            .arg(&folder);
        minio.env("MINIO_ROOT_USER", ACCESS_KEY).env("MINIO_ROOT_PASSWORD", SECRET_KEY);
        let server = Server::start(folder, minio.env("MINIO_UPDATE", "off").env("MINIO_BROWSER", "off"));
        server.wait_until(|_| is_healthy(port).unwrap_or(false));
        Minio { server, port }
    }

    pub fn endpoint(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// The keys beneath a folder, from MinIO's own disk.
    pub fn keys(&self, folder: &str) -> Vec<String> {
        let objects = self.records(&format!("{BUCKET}/{folder}"));
        objects.iter().map(|key| key.to_string_lossy().replace("__XLDIR__", "/")).collect()
    }

    pub fn unfinished_uploads(&self) -> usize {
        self.records(".minio.sys/multipart").len()
    }

    fn records(&self, folder: &str) -> Vec<PathBuf> {
        let folder = self.server.folder.join("objects").join(folder);
        let files = folder.exists().then(|| files_under(&folder)).into_iter().flatten();
        files.filter(|file| file.ends_with("xl.meta")).map(|file| file.parent().unwrap().to_owned()).collect()
    }
}

fn is_healthy(port: u16) -> std::io::Result<bool> {
    let (mut server, mut answer) = (TcpStream::connect((Ipv4Addr::LOCALHOST, port))?, String::new());
    server.write_all(b"GET /minio/health/cluster HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")?;
    server.read_to_string(&mut answer).map(|_| answer.starts_with("HTTP/1.0 200"))
}

pub struct Hdfs {
    pub data_node: Option<Server>,
    name_node: Server,
    port: u16,
}

impl Hdfs {
    pub fn shared() -> &'static Hdfs {
        static SHARED: LazyLock<Hdfs> = LazyLock::new(Hdfs::start);
        &SHARED
    }

    pub fn start() -> Hdfs {
        const SERVERS: &str = "org.apache.hadoop.hdfs.server";
        let (folder, blocks, port) = (new_folder(), new_folder(), listen().1);
        let any_port =
            ["namenode.http-address", "datanode.address", "datanode.ipc.address", "datanode.http.address"];
        let mut settings = any_port.map(|name| (format!("dfs.{name}"), "127.0.0.1:0".to_owned())).to_vec();
        settings.extend(
            [
                ("fs.defaultFS", format!("hdfs://127.0.0.1:{port}")),
                ("hadoop.tmp.dir", folder.display().to_string()),
                ("dfs.datanode.data.dir", blocks.join("data").display().to_string()),
                ("dfs.datanode.hostname", "127.0.0.1".into()),
                ("dfs.replication", "1".into()),
                // So that a test's files have several.
                ("dfs.blocksize", "8m".into()),
                ("dfs.webhdfs.enabled", "false".into()),
            ]
            .map(|(key, value)| (key.to_owned(), value)),
        );
        std::fs::write(folder.join("core-site.xml"), site_file(&settings)).unwrap();
        std::fs::write(folder.join("hdfs-site.xml"), site_file(&settings)).unwrap();
        for pages in ["hdfs", "datanode", "static"] {
            std::fs::create_dir_all(folder.join("webapps").join(pages)).unwrap();
        }
        let name_node = || hadoop(&folder, &format!("{SERVERS}.namenode.NameNode"));
        Run::of(name_node().arg("-format")).success();
        let name_node = Server::start(folder.clone(), &mut name_node());
        name_node.wait_until(|log| log.contains("NameNode RPC up at"));
        let data_node = Server::start(blocks, &mut hadoop(&folder, &format!("{SERVERS}.datanode.DataNode")));
        data_node.wait_until(|log| log.contains("Successfully sent block report"));
        Hdfs { data_node: Some(data_node), name_node, port }
    }

    pub fn root(&self) -> String {
        format!("hdfs://127.0.0.1:{}", self.port)
    }

    /// Hadoop's own `hadoop fs`.
    pub fn shell(&self, sandbox: &Sandbox, arguments: &[&str]) -> String {
        let mut shell = hadoop(&self.name_node.folder, "org.apache.hadoop.fs.FsShell");
        Run::of(shell.args(arguments).current_dir(sandbox.path(""))).success()
    }
}

pub fn site_file(settings: &[(String, String)]) -> String {
    let entry = |(key, value): &(String, String)| {
        format!("<property><name>{key}</name><value>{value}</value></property>")
    };
    format!(
        "<?xml version=\"1.0\"?>\n<configuration>{}</configuration>",
        settings.iter().map(entry).collect::<String>()
    )
}

fn hadoop(settings: &Path, class: &str) -> Command {
    let logging = "log4j.rootLogger=INFO,all\nlog4j.appender.all=org.apache.log4j.ConsoleAppender
        log4j.appender.all.target=System.err\nlog4j.appender.all.layout=org.apache.log4j.SimpleLayout";
    if !settings.join("log4j.properties").exists() {
        std::fs::write(settings.join("log4j.properties"), logging).unwrap();
    }
    let mut java = Command::new(INSTALLED.join("programs/bin/java"));
    java.args(["-Xmx400m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp"]);
    java.arg(format!("{}:{}/jars/*", settings.display(), INSTALLED.display())).arg(class);
    java
}
