//! Puts the page, its scripts and the kernel together. The recipes in `just/web.just` call it.

mod page;
mod tutorial;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::Parser;
use wasm_bindgen_cli_support::Bindgen;

#[derive(Parser)]
#[command(about)]
enum Command {
    /// Write the kernel's bindings, which the scripts import
    Bind { kernel: PathBuf },
    /// Write the site
    Site { folder: PathBuf },
    /// Write one page that runs a program, and has any further files on its disk
    #[command(override_usage = "just web-page FILE.fs OUT.html [MORE]...")]
    Page {
        program: PathBuf,
        output: PathBuf,
        more: Vec<PathBuf>,
    },
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Bind { kernel } => Bindgen::new()
            .input_path(kernel)
            .out_name("kernel")
            .web(true)?
            .typescript(true)
            .omit_default_module_path(true)
            .remove_producers_section(true)
            .generate(in_project("platforms/web/generated")),
        Command::Site { folder } => page::write_site(&folder),
        Command::Page {
            program,
            output,
            more,
        } => page::write_single(&program, &more, &output),
    }
}

fn in_project(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../..")
        .join(path)
}

fn read(file: &Path) -> Result<Vec<u8>> {
    fs::read(file).with_context(|| format!("cannot read {}", file.display()))
}

fn read_own_text(path: impl AsRef<Path>) -> Result<String> {
    Ok(String::from_utf8(read(&in_project(path))?)?)
}

fn write(file: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::write(file, contents).with_context(|| format!("cannot write {}", file.display()))
}
