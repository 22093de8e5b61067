use super::shell;
use crate::support::Scratch;

/// As `--help` lists them.
fn command_names() -> Vec<String> {
    let help = Scratch::new().run(&["--help"]).exits(0).stdout;
    let (_, list) = help.split_once("Commands:\n").unwrap();
    let rows = list.lines().take_while(|row| !row.is_empty()).filter(|row| !row.starts_with("   "));
    let names: Vec<String> =
        rows.map(|row| row.split_whitespace().next().unwrap().into()).collect();
    assert!(names.len() >= 17, "{names:?}");
    names
}

#[test]
fn bash_completes_commands_flags_and_values() {
    let complete = |words: &str| {
        let script = format!(
            r#"eval "$(cepbench completions bash)"
            COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _cepbench cepbench "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"; echo "${{COMPREPLY[*]}}""#
        );
        shell(&Scratch::new(), &script).exits(0).stdout
    };
    assert_eq!(complete("cepbench repr"), "reproduce\n");
    assert_eq!(complete("cepbench run --swe"), "--sweep\n");
    assert_eq!(complete("cepbench new-engine x --lang py"), "python\n");
}

#[test]
fn the_other_shells_get_every_command() {
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        let script = Scratch::new().run(&["completions", shell]).exits(0).stdout;
        assert!(command_names().iter().all(|name| script.contains(name)), "{shell}");
    }
}
