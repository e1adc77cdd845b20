use std::borrow::Cow;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use dr_process::Sandbox;
use dr_text::{Redactor, names_a_secret};

/// No `.env` file is larger. The limit keeps a stray data file from being read for every call.
const ENV_FILE_BYTES: u64 = 1 << 20;

/// A redactor that knows the secrets of the environment, and of the `.env` files in `folder`.
pub fn redactor_for(folder: &Path) -> Redactor {
    let mut redactor = Redactor::from_env();
    add_env_files(&mut redactor, folder);
    redactor
}

/// `redactor` for showing the file at `path`. If that is a `.env` file, in whatever folder, it also
/// knows the secrets of its `text`.
pub fn redactor_for_file<'a>(redactor: &'a Redactor, path: &Path, text: &str) -> Cow<'a, Redactor> {
    let mut redactor = Cow::Borrowed(redactor);
    let name = path.file_name().and_then(|name| name.to_str());
    if name.is_some_and(is_env_file) {
        redactor.to_mut().add_env_file(text);
    }
    redactor
}

/// The variables of this process that [name a secret](names_a_secret), or hold a copy of a
/// model's key, as a header for a gateway may.
pub fn secret_variables() -> Vec<OsString> {
    let variables =
        || std::env::vars_os().map(|(name, value)| (name, value.to_string_lossy().into_owned()));
    let is_model_key = |name: &OsString| {
        let name = name.to_string_lossy();
        name.ends_with("_API_KEY") || name.ends_with("AUTH_TOKEN")
    };
    let keys = variables().filter(|(name, key)| is_model_key(name) && key.trim().len() >= 16);
    let keys: Vec<_> = keys.map(|(_, key)| key).collect();
    let is_secret = |(name, value): &(OsString, String)| {
        names_a_secret(&name.to_string_lossy()) || keys.iter().any(|key| value.contains(key.trim()))
    };
    variables()
        .filter(is_secret)
        .map(|(name, _)| name)
        .collect()
}

/// A sandbox that withholds the [`secret_variables`].
pub fn default_sandbox() -> Sandbox {
    let secret = secret_variables().into_iter();
    secret.fold(Sandbox::new(), Sandbox::withholding)
}

pub(crate) fn add_env_files(redactor: &mut Redactor, folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_small = |file: fs::Metadata| file.is_file() && file.len() <= ENV_FILE_BYTES;
        if entry.file_name().to_str().is_some_and(is_env_file)
            && fs::metadata(entry.path()).is_ok_and(is_small)
            && let Ok(bytes) = fs::read(entry.path())
        {
            redactor.add_env_file(&String::from_utf8_lossy(&bytes));
        }
    }
    if let Ok(folder) = std::path::absolute(folder) {
        redactor.forget_values_in(&folder.to_string_lossy());
    }
}

/// Whether a file of this name is a `.env` file. A template, such as `.env.example`, is not: it holds
/// stand-ins, which tests and docs repeat.
pub fn is_env_file(name: &str) -> bool {
    let templates = ["example", "sample", "template", "dist"];
    (name.starts_with(".env") || name.ends_with(".env"))
        && !name.split('.').any(|part| templates.contains(&part))
}
