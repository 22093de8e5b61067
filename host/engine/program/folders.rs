//! Takes folders out of what a program says. Result sets store it, and they are published.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// An absolute path runs to the closing quote if it is quoted, and otherwise to the next space.
static ABSOLUTE_PATH: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(")(/[^"]+)|(')(/[^']+)|(^|[^\w.~/…])(/[^\s"':;,()\[\]<>]+)"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// Keeps only the file's name of each absolute path, as in `…/engine.py`.
pub(in crate::engine) fn without_folders(text: &str) -> String {
    let own_folders = [std::env::current_dir().ok(), dirs::home_dir()];
    hide_paths(text, own_folders.into_iter().flatten())
}

/// The user's own folders are replaced first, since they may hold spaces or end in the user's name.
fn hide_paths(text: &str, own_folders: impl Iterator<Item = PathBuf>) -> String {
    let mut text = text.to_string();
    for folder in own_folders.filter(|folder| folder.parent().is_some()) {
        text = text.replace(&*folder.to_string_lossy(), "/…");
    }
    let keep_name = |found: &Captures| {
        let mut parts = found.iter().skip(1).flatten().map(|part| part.as_str());
        let (before, path) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let name = path.rsplit('/').next().unwrap_or_default();
        format!("{before}…/{}", name.trim_start_matches('…'))
    };
    ABSOLUTE_PATH.replace_all(&text, keep_name).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_names_of_files_stay() {
        for (said, stored) in [
            ("/opt/alice/run.sh: 3: java: not found", "…/run.sh: 3: java: not found"),
            (r#"File "/srv/Bob Roe/e.py", line 3"#, r#"File "…/e.py", line 3"#),
            ("no '/srv/a b/c' (at /x/y/z.rs:4)", "no '…/c' (at …/z.rs:4)"),
            ("path=/a/b.jar:/c/d.jar file:///e/f", "path=…/b.jar:…/d.jar file:…/f"),
            ("in /home/Jane Doe/lib/x.so or /home/Jane Doe", "in …/x.so or …/"),
            ("1 / 0 in src/main.rs and ../a/b", "1 / 0 in src/main.rs and ../a/b"),
        ] {
            let own_folders = ["/", "/home/Jane Doe"].map(PathBuf::from);
            assert_eq!(hide_paths(said, own_folders.into_iter()), stored);
        }
    }
}
