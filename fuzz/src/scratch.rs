//! For the readers that take a folder. `run` makes an empty one the current folder.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

pub fn write(file: &str, text: &str) {
    assert!(Path::new(".dr-fuzz").exists(), "start this with fuzz/run");
    fs::create_dir_all(Path::new(file).parent().unwrap()).unwrap();
    fs::write(file, text).unwrap();
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> =
        LazyLock::new(|| Builder::new_current_thread().enable_all().build().unwrap());
    RUNTIME.block_on(future)
}
