//! The `pigiron` binary. It behaves the same under any name, such as `pig`.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    pigiron::cli::main().into()
}
