//! Links libisokern: the one in `ISOKERN_LIB_DIR`, or the one that pkg-config knows, or else one that
//! CMake builds from this repository.

use std::path::{Path, PathBuf};
use std::process::{exit, Command};
use std::{env, ffi::OsString, fs, os::unix::fs::symlink};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn variable(name: &str) -> Option<OsString> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty())
}

fn has_feature(name: &str) -> bool {
    env::var_os(format!("CARGO_FEATURE_{name}")).is_some()
}

/// The folder of an installed library that is no older than this crate.
fn installed() -> Option<PathBuf> {
    for name in ["PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR"] {
        variable(name);
    }
    let mut pkg_config = Command::new(variable("PKG_CONFIG").unwrap_or("pkg-config".into()));
    let package = concat!("isokern >= ", env!("CARGO_PKG_VERSION"));
    let output = pkg_config.args(["--variable=libdir", package]).output().ok()?;
    let folder = String::from_utf8(output.stdout).ok()?.trim().replace("\\ ", " ");
    output.status.success().then(|| folder.into())
}

fn replace_link(target: &Path, link: &Path) -> Result {
    if link.is_symlink() {
        fs::remove_file(link)?;
    }
    Ok(symlink(target, link)?)
}

/// Through links in the target folder, the only place where `cargo run` and `cargo test` look.
fn link_shared(folder: &Path, out: &Path) -> Result {
    let library = folder.join("libisokern.so");
    let library = library.canonicalize().map_err(|why| format!("{}: {why}", library.display()))?;
    println!("cargo::rerun-if-changed={}", library.display());
    for name in ["libisokern.so", "libisokern.so.0"] {
        replace_link(&library, &out.join(name))?;
    }
    println!("cargo::rustc-link-search=native={}", out.display());
    println!("cargo::rustc-link-lib=dylib=isokern");
    Ok(())
}

fn run_cmake(command: &mut Command) -> Result {
    const NEEDS: &str =
        "It needs CMake, a C compiler and SLEEF (libsleef-dev), and with the default \
                         feature `onednn` also oneDNN (libdnnl-dev).";
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(format!("libisokern did not build. {NEEDS}").into()),
        Err(why) => Err(format!("cannot run cmake to build libisokern: {why}. {NEEDS}").into()),
    }
}

fn build_and_link(out: &Path) -> Result {
    // With the same relative paths in every project, a compiler cache can serve them all.
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for name in ["CMakeLists.txt", "LICENSE", "cmake", "include", "src"] {
        let source = repository.join(name).canonicalize().map_err(|_| {
            "pkg-config does not know isokern, and the crate is not in its repository, from which it \
             could build it. Install the library, or name its folder in ISOKERN_LIB_DIR."
        })?;
        println!("cargo::rerun-if-changed={}", source.display());
        replace_link(&source, &out.join(name))?;
    }
    variable("CMAKE_PREFIX_PATH");
    let build = out.join("build/cargo");
    let cmake = || {
        let mut command = Command::new("cmake");
        command.current_dir(out).env("CCACHE_BASEDIR", out);
        command
    };
    let onednn = format!("-DISOKERN_ONEDNN={}", u8::from(has_feature("ONEDNN")));
    let options = ["-DISOKERN_TOOLS=OFF", "-DISOKERN_BLAS=OFF", &onednn];
    run_cmake(cmake().args(["-S", ".", "-B"]).arg(&build).args(options))?;
    let target = ["--target", "isokern_static", "--parallel", &env::var("NUM_JOBS")?];
    run_cmake(cmake().arg("--build").arg(&build).args(target))?;

    println!("cargo::rustc-link-search=native={}", build.join("lib").display());
    println!("cargo::rustc-link-lib=static=isokern");
    let package = fs::read_to_string(build.join("isokern.pc"))?;
    let flags = package.lines().find_map(|line| line.strip_prefix("Libs.private:"));
    println!("cargo::rustc-flags={}", flags.ok_or("isokern.pc has no Libs.private")?);
    Ok(())
}

fn link() -> Result {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    let named = variable("ISOKERN_LIB_DIR").map(PathBuf::from);
    match named.or_else(|| if has_feature("BUNDLED") { None } else { installed() }) {
        Some(folder) => link_shared(&folder, &out),
        None => build_and_link(&out),
    }
}

fn main() {
    if let Err(why) = link() {
        eprintln!("error: {why}");
        exit(1);
    }
}
