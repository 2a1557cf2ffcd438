//! The `pigiron` binary. It behaves the same under any name, such as `pig`.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    pigiron_engine::start_with_small_pages();
    pigiron::cli::main().into()
}
