fn main() -> std::process::ExitCode {
    cepbench::main()
}
