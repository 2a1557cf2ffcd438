//! STREAM: rows through another program, as lines of text.
//!
//! One thread feeds the program and another reads it, so neither end can block the other. The task hands over a
//! batch, and takes the program's rows until that batch has been written.

use std::fs::File;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, SyncSender, channel, sync_channel};

use arrow::array::ArrayRef;
use pigiron_types::{Content, Shape, StreamCommand, Type};
use pigiron_values::{Result, RowWriter, Settings, ValueError};

use crate::instance::Site;
use crate::launch::on_path;
use crate::process::{PATIENCE, Process};
use crate::task_folder::{self, TaskFolder};

/// Batches that the reading thread may be ahead.
const READ_AHEAD: usize = 4;

enum Event {
    Rows(Result<ArrayRef>),
    Written(io::Result<()>),
    OutputEnded,
}

pub struct Stream {
    command: Arc<StreamCommand>,
    site: Site,
    /// It waits here for the program, which starts only when its input file is whole.
    folder: Option<TaskFolder>,
    process: Option<Process>,
    /// `None` once the program wants no more, or there is no more.
    input: Option<Sender<Vec<u8>>>,
    sender: SyncSender<Event>,
    events: Receiver<Event>,
    is_writing: bool,
    is_reading: bool,
    is_ending: bool,
}

impl Stream {
    pub fn start(command: &Arc<StreamCommand>, site: &Site) -> Result<Stream> {
        let (sender, events) = sync_channel(READ_AHEAD);
        let links = task_folder::links(
            command.files.iter().map(String::as_str),
            &site.hosts.copies,
            &site.settings.properties,
        )?;
        let mut stream = Stream {
            command: command.clone(),
            site: site.clone(),
            folder: None,
            process: None,
            input: None,
            sender,
            events,
            is_writing: false,
            is_reading: false,
            is_ending: false,
        };
        let private: Vec<String> = command.input.file.iter().chain(&command.output.file).cloned().collect();
        let mut start = || {
            stream.folder = (!links.is_empty() || !private.is_empty())
                .then(|| TaskFolder::new(&links, private.clone()))
                .transpose()?;
            match (&command.input.file, &stream.folder) {
                (Some(name), Some(folder)) => {
                    File::create(folder.path().join(name)).map(|file| stream.feed(file))
                }
                _ => stream.spawn(),
            }
        };
        start().map_err(|why| failure(command, format!("cannot start: {why}")))?;
        Ok(stream)
    }

    /// Take [`Stream::next_rows`] until there are none before writing again.
    pub fn write(&mut self, columns: &[ArrayRef]) -> Result<()> {
        if let Some(input) = &self.input {
            let mut text = Vec::new();
            RowWriter::store(self.command.input.delimiter).write(columns, self.command.ragged, &mut text)?;
            self.is_writing = input.send(text).is_ok();
        }
        Ok(())
    }

    /// After this, [`Stream::next_rows`] gives all the rest.
    pub fn end_input(&mut self) -> Result<()> {
        (self.input, self.is_ending) = (None, true);
        match self.process {
            None => self.spawn().map_err(|why| failure(&self.command, format!("cannot start: {why}"))),
            Some(_) => Ok(()),
        }
    }

    /// Rows without a schema.
    pub fn next_rows(&mut self) -> Result<Option<ArrayRef>> {
        loop {
            if self.site.hosts.cancel.load(Ordering::Relaxed) {
                return Err(ValueError::new("interrupted"));
            }
            if self.is_ending && !self.is_reading {
                self.reap()?;
            } else if self.is_writing || self.is_ending {
                match self.events.recv_timeout(PATIENCE) {
                    Ok(Event::Rows(rows)) => {
                        return rows.map(Some).map_err(|why| failure(&self.command, why));
                    }
                    Ok(Event::Written(written)) => self.written(written)?,
                    Ok(Event::OutputEnded) => self.is_reading = false,
                    Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => {}
                }
                continue;
            }
            if !self.is_ending || self.process.is_none() {
                return Ok(None);
            }
        }
    }

    /// A program may stop reading, as `head` does.
    fn written(&mut self, result: io::Result<()>) -> Result<()> {
        self.is_writing = false;
        match result {
            Err(why) if why.kind() == io::ErrorKind::BrokenPipe => self.input = None,
            result => {
                result.map_err(|why| failure(&self.command, format!("cannot write its input: {why}")))?
            }
        }
        Ok(())
    }

    /// Waits a moment for the program to end, and then turns to its output file if it has one.
    fn reap(&mut self) -> Result<()> {
        let Some(process) = &mut self.process else { return Ok(()) };
        let Some(status) = process.status_within(PATIENCE) else { return Ok(()) };
        if !status.success() {
            return Err(failure(&self.command, status));
        }
        match self.command.output.file.clone().and_then(|name| Some((name, process.folder.take()?))) {
            Some((name, folder)) => {
                let file = File::open(folder.path().join(&name));
                self.read(file.map_err(|why| {
                    failure(&self.command, format!("cannot read its output {name}: {why}"))
                })?);
            }
            None => self.process = None,
        }
        Ok(())
    }

    fn spawn(&mut self) -> io::Result<()> {
        let (StreamCommand { text, input, output, .. }, properties) =
            (&*self.command, &self.site.settings.properties);
        let mut command = Command::new(on_path("bash").unwrap_or("/bin/sh".into()));
        let mut path = std::env::var_os("PATH").unwrap_or_default();
        path.push(":.");
        command.arg("-c").arg(format!("exec {text}")).env("PATH", path);
        for key in properties
            .get("pig.streaming.environment")
            .into_iter()
            .flat_map(|keys| keys.split(',').map(str::trim))
        {
            command.envs(
                properties
                    .get(key)
                    .map(|value| (key.replace(|c: char| !c.is_ascii_alphanumeric(), "_"), value)),
            );
        }
        command.stdin(if input.file.is_some() { Stdio::null() } else { Stdio::piped() });
        command.stdout(if output.file.is_some() { io::stderr().into() } else { Stdio::piped() });
        let child = &mut self.process.insert(Process::start(command, self.folder.take())?).child;
        let (stdin, stdout) = (child.stdin.take(), child.stdout.take());
        stdin.into_iter().for_each(|stdin| self.feed(stdin));
        stdout.into_iter().for_each(|stdout| self.read(stdout));
        Ok(())
    }

    fn feed(&mut self, mut destination: impl Write + Send + 'static) {
        let ((input, texts), events) = (channel::<Vec<u8>>(), self.sender.clone());
        self.input = Some(input);
        std::thread::spawn(move || {
            texts
                .iter()
                .try_for_each(|text| events.send(Event::Written(destination.write_all(&text))))
                .is_ok()
        });
    }

    fn read(&mut self, source: impl Read + Send + 'static) {
        let (mut lines, events) =
            (pigiron_storage::delimited_lines(source, self.command.output.delimiter), self.sender.clone());
        let mut next = move || {
            let ragged = Type::Tuple(Shape::Ragged(Content::Raw));
            lines
                .next_chunk()?
                .map(|chunk| chunk.column(None, &ragged, None, &Settings::default()))
                .transpose()
        };
        self.is_reading = true;
        std::thread::spawn(move || {
            let rows = std::iter::from_fn(|| next().transpose());
            let rows = rows.map(|rows| {
                Event::Rows(rows.map(|rows| rows.array).map_err(|why| ValueError::new(why.to_string())))
            });
            rows.chain([Event::OutputEnded]).try_for_each(|event| events.send(event)).is_ok()
        });
    }
}

fn failure(command: &StreamCommand, why: impl std::fmt::Display) -> ValueError {
    ValueError::new(format!("the command `{}` failed: {why}", command.text))
}
