//! Links libisokern, from `ISOKERN_LIB_DIR` if it is not in a system folder.
fn main() {
    println!("cargo::rerun-if-env-changed=ISOKERN_LIB_DIR");
    println!("cargo::rustc-link-lib=isokern");
    if let Ok(folder) = std::env::var("ISOKERN_LIB_DIR") {
        println!("cargo::rustc-link-search={folder}");
    }
}
