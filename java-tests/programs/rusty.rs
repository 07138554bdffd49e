// A JNI library in Rust, for the program Rusty. It works in a module, a trait, a generic function and a closure.
mod shop {
    pub trait Priced {
        fn total(&self, rounds: u64) -> u64;
    }

    pub struct Cart<T>(pub T);

    #[inline(never)]
    fn repeat<F: Fn(u64) -> u64>(rounds: u64, step: F) -> u64 {
        step(rounds) ^ step(rounds + 1)
    }

    #[inline(never)]
    fn größe(rounds: u64, start: u64) -> u64 {
        (0..rounds).fold(start, |sum, i| (sum ^ i).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(7))
    }

    impl Priced for Cart<[u8; 4]> {
        #[inline(never)]
        fn total(&self, rounds: u64) -> u64 {
            repeat(rounds, |count| größe(count, u64::from(self.0[0]))) + 1
        }
    }
}

#[no_mangle]
pub extern "C" fn Java_Rusty_total(_env: *mut u8, _class: *mut u8, rounds: u64) -> u64 {
    use shop::Priced;
    shop::Cart([rounds as u8; 4]).total(rounds) + 1
}
