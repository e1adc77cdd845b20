//! Where build tools keep what they download and compile.
//!
//! Only caches are named, never a tool's whole home: that also holds its settings and programs,
//! which would run outside the sandbox later.

use std::env;
use std::path::{Path, PathBuf};

/// A program, the variable that moves its home, that home under the user's, and the caches in it.
#[rustfmt::skip]
const TOOLS: [(&str, &str, &str, &[&str]); 17] = [
    ("sh", "XDG_CACHE_HOME", ".cache", &[""]),
    ("sw_vers", "", "Library", &["Caches", "pnpm/store", "Developer/Xcode/DerivedData"]),
    ("cargo", "CARGO_HOME", ".cargo", &["registry", "git"]),
    ("npm", "", ".npm", &[""]),
    ("yarn", "", ".yarn", &["berry"]),
    ("pnpm", "PNPM_HOME", ".local/share/pnpm", &["store"]),
    ("bun", "BUN_INSTALL", ".bun", &["install/cache"]),
    ("go", "GOPATH", "go", &["pkg"]),
    ("java", "", ".m2", &["repository", "wrapper"]),
    ("java", "GRADLE_USER_HOME", ".gradle",
        &["caches", "wrapper", "daemon", "native", "notifications", "workers", ".tmp"]),
    ("sbt", "", ".ivy2", &["cache"]),
    ("dotnet", "", ".nuget", &["packages"]),
    ("dart", "PUB_CACHE", ".pub-cache", &["hosted", "git", "_temp"]),
    ("mix", "HEX_HOME", ".hex", &["packages"]),
    ("bundle", "", ".bundle", &["cache"]),
    ("composer", "", ".composer", &["cache"]),
    ("cabal", "CABAL_DIR", ".cabal", &["packages", "store"]),
];

/// Cargo takes turns with other cargos through these.
const CARGO_LOCKS: [&str; 2] = [".package-cache", ".package-cache-mutate"];

/// Variables that name a cache or a build folder outright.
#[rustfmt::skip]
const VARIABLES: [&str; 14] = [
    "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR", "SCCACHE_DIR",
    "CCACHE_DIR", "GOCACHE", "GOMODCACHE", "PIP_CACHE_DIR", "UV_CACHE_DIR", "POETRY_CACHE_DIR",
    "npm_config_cache", "NPM_CONFIG_CACHE", "YARN_CACHE_FOLDER", "DENO_DIR",
];

/// The caches that exist. A rule needs its folder, so those of installed tools are made first.
pub(super) fn prepare() -> Vec<PathBuf> {
    let home = folder_in("HOME");
    let tool_home =
        |variable, usual| folder_in(variable).or_else(|| Some(home.as_ref()?.join(usual)));
    let mut caches: Vec<_> = VARIABLES.into_iter().filter_map(folder_in).collect();
    for cache in &caches {
        let _ = std::fs::create_dir_all(cache);
    }
    for (program, variable, usual, parts) in TOOLS {
        let Some(base) = tool_home(variable, usual) else {
            continue;
        };
        let is_used = is_installed(program);
        for part in parts {
            let cache: PathBuf = base.join(part).components().collect();
            if is_used {
                let _ = std::fs::create_dir_all(&cache);
            }
            caches.push(cache);
        }
    }
    if let Some(cargo) = tool_home("CARGO_HOME", ".cargo") {
        caches.extend(CARGO_LOCKS.map(|name| cargo.join(name)));
    }
    let holds_home = |cache: &Path| home.as_ref().is_some_and(|home| home.starts_with(cache));
    caches.retain(|cache| cache.exists() && !holds_home(cache));
    caches
}

/// The first folder that `variable` lists, if that is absolute.
fn folder_in(variable: &str) -> Option<PathBuf> {
    let first = env::split_paths(&env::var_os(variable)?).next();
    first.filter(|folder| folder.is_absolute())
}

fn is_installed(program: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|folder| folder.join(program).is_file())
}
