//! Stands between pigiron and the test's MinIO, and cuts connections.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::servers::{Minio, listen};

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Request,
    Answer,
}

/// Sees some bytes, and how many went the same way on their connection before them.
pub type Rule = fn(Direction, &[u8], usize) -> bool;

pub struct Proxy {
    pub endpoint: String,
    cuts: Arc<AtomicUsize>,
}

impl Proxy {
    /// Cuts a connection where `rule` says, at most `limit` times.
    pub fn start(minio: &Minio, limit: usize, rule: Rule) -> Proxy {
        let ((listener, port), target, cuts) = (listen(), minio.port, Arc::new(AtomicUsize::new(0)));
        let proxy = Proxy { endpoint: format!("http://127.0.0.1:{port}"), cuts: cuts.clone() };
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let server = TcpStream::connect((Ipv4Addr::LOCALHOST, target)).unwrap();
                for (direction, from, to) in
                    [(Direction::Request, &client, &server), (Direction::Answer, &server, &client)]
                {
                    let (from, to, cuts) = (from.try_clone().unwrap(), to.try_clone().unwrap(), cuts.clone());
                    let one_more = move || {
                        cuts.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |done| {
                            (done < limit).then_some(done + 1)
                        })
                    };
                    std::thread::spawn(move || {
                        pass(from, to, |bytes, before| rule(direction, bytes, before) && one_more().is_ok())
                    });
                }
            }
        });
        proxy
    }

    pub fn cuts(&self) -> usize {
        self.cuts.load(Ordering::SeqCst)
    }
}

fn pass(mut from: TcpStream, mut to: TcpStream, cuts: impl Fn(&[u8], usize) -> bool) {
    let (mut buffer, mut passed) = (vec![0; 64 << 10], 0);
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        if cuts(&buffer[..count], passed) || to.write_all(&buffer[..count]).is_err() {
            break;
        }
        passed += count;
    }
    let _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
}
