//! An empty folder in which to run the binary:
//!
//! ```ignore
//! let run = Sandbox::new().file("a.txt", "1\n").script("a = LOAD 'a.txt'; DUMP a;");
//! assert_eq!(run.success(), "(1)\n");
//! ```

use std::collections::BTreeSet;
use std::fs;
use std::io::{Read, Seek};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub const BINARY: &str = env!("CARGO_BIN_EXE_pigiron");
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Sandbox {
    folder: tempfile::TempDir,
}

pub struct Run {
    /// `None` if it was killed.
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox { folder: tempfile::Builder::new().prefix("case-").tempdir().unwrap() }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    /// It is executable if it starts with `#!`.
    pub fn file(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Sandbox {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, &content).unwrap();
        if content.as_ref().starts_with(b"#!") {
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        self
    }

    /// Every file in it, relative and in name order.
    pub fn files(&self) -> BTreeSet<PathBuf> {
        files_under(self.folder.path())
    }

    /// The text of each part file of an output, in name order.
    pub fn parts(&self, output: &str) -> Vec<String> {
        let parts = files_under(&self.path(output))
            .into_iter()
            .filter(|file| file.to_string_lossy().starts_with("part-"));
        parts.map(|file| fs::read_to_string(self.path(output).join(file)).unwrap()).collect()
    }

    pub fn sorted_rows(&self, output: &str) -> Vec<String> {
        let mut rows: Vec<String> = self.parts(output).concat().lines().map(str::to_owned).collect();
        rows.sort();
        rows
    }

    /// `program`, set to run here and to see none of the user's own settings.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        command.env("TZ", "UTC").env("PWD", self.folder.path());
        command.env("HOME", self.path(".home")).env("XDG_DATA_HOME", self.path(".data"));
        command.env("PIG_CONF_DIR", self.path(".conf")).env_remove("PIG_OPTS");
        command.env_remove("PIG_HOME").env_remove("PIG_CLASSPATH");
        let clouds = ["AWS_", "AZURE_", "GOOGLE_", "HADOOP_"];
        for (name, _) in std::env::vars_os()
            .filter(|(name, _)| clouds.iter().any(|it| name.to_string_lossy().starts_with(it)))
        {
            command.env_remove(name);
        }
        command.env("AWS_EC2_METADATA_DISABLED", "true").env("NO_PROXY", "127.0.0.1");
        // One for all tests, so that the Java host is built once.
        command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(self.command(BINARY).args(arguments))
    }

    pub fn piped(&self, input: &str, arguments: &[&str]) -> Run {
        let input = fs::File::open(self.file(".input", input).path(".input")).unwrap();
        Run::of(self.command(BINARY).args(arguments).stdin(input))
    }

    pub fn script(&self, script: &str) -> Run {
        self.file("script.pig", script).run(&["script.pig"])
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let mut captures = [(); 2].map(|()| tempfile::tempfile().unwrap());
        command.stdout(captures[0].try_clone().unwrap()).stderr(captures[1].try_clone().unwrap());
        let (mut child, start) = (command.spawn().unwrap(), Instant::now());
        while child.try_wait().unwrap().is_none() {
            if start.elapsed() > PATIENCE {
                child.kill().unwrap();
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        let [stdout, stderr] = captures.each_mut().map(|file| {
            let mut content = Vec::new();
            file.rewind().and_then(|()| file.read_to_end(&mut content)).unwrap();
            content
        });
        Run { code: child.wait().unwrap().code(), stdout, stderr: String::from_utf8_lossy(&stderr).into() }
    }

    /// What it printed, given that it succeeded.
    #[track_caller]
    pub fn success(&self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        String::from_utf8_lossy(&self.stdout).into()
    }

    #[track_caller]
    pub fn assert_fails(&self, code: i32, mentioning: &str) {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        assert!(self.stderr.contains(mentioning), "no {mentioning:?} in:\n{}", self.stderr);
    }
}

/// Relative to `root`, in name order.
pub fn files_under(root: &Path) -> BTreeSet<PathBuf> {
    let mut files = BTreeSet::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else {
                files.insert(path.strip_prefix(root).unwrap().to_owned());
            }
        }
    }
    files
}
