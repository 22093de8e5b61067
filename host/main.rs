fn main() -> std::process::ExitCode {
    cepbench::cli::main()
}
