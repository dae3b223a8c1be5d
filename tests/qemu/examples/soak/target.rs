//! What is soaked: the QEMU image or the simulator, each with the Forth files on its disk.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::PathBuf,
    process::{Command, Stdio},
    time::Duration,
};

use holdall_qemu_tests::{Guest, Process};
use tempfile::TempDir;

/// The host's end of a serial line.
pub(crate) trait Target {
    fn send(&mut self, bytes: Vec<u8>);

    /// Waits for at least one byte.
    fn receive(&mut self) -> Vec<u8>;
}

impl Target for Guest {
    fn send(&mut self, bytes: Vec<u8>) {
        Guest::send(self, bytes);
    }

    fn receive(&mut self) -> Vec<u8> {
        Guest::receive(self)
    }
}

pub(crate) struct Simulator {
    _process: Process,
    line: TcpStream,
    _folder: TempDir,
}

impl Simulator {
    pub(crate) fn start(binary: &str, files: &[PathBuf]) -> Self {
        let folder = TempDir::new().unwrap();
        for file in files {
            std::fs::copy(file, folder.path().join(file.file_name().unwrap())).unwrap();
        }
        let mut command = Command::new(binary);
        command.args("--headless --memory 64M --serial 127.0.0.1:0 --dir".split(' '));
        command.arg(folder.path());
        let mut process = Process::spawn(command.stdin(Stdio::null()).stderr(Stdio::piped()));
        let mut notices = BufReader::new(process.0.stderr.as_mut().unwrap()).lines();
        let notice = notices.next().unwrap().unwrap();
        let line = TcpStream::connect(notice.rsplit(' ').next().unwrap()).expect(&notice);
        line.set_nodelay(true).unwrap();
        line.set_read_timeout(Some(Duration::from_secs(60)))
            .unwrap();
        Self {
            _process: process,
            line,
            _folder: folder,
        }
    }
}

impl Target for Simulator {
    fn send(&mut self, bytes: Vec<u8>) {
        self.line.write_all(&bytes).unwrap();
    }

    fn receive(&mut self) -> Vec<u8> {
        let mut buffer = [0; 4096];
        let count = self.line.read(&mut buffer).unwrap();
        assert!(count > 0, "the simulator has gone");
        buffer[..count].to_vec()
    }
}
