//! The registers that Linux has saved for a signal's handler, on each CPU.

use pprof_walker::{Memory, Registers};

#[cfg(target_arch = "x86_64")]
pub fn registers(saved: &libc::mcontext_t) -> Registers {
    let register = |index: libc::c_int| saved.gregs[index as usize] as u64;
    let [pc, sp, fp] = [libc::REG_RIP, libc::REG_RSP, libc::REG_RBP].map(register);
    let interpreter = [libc::REG_RAX, libc::REG_RBX, libc::REG_R13].map(register);
    Registers { pc, sp, fp, interpreter, link: 0 }
}

/// Whether the thread comes from a system call or a page fault, and was not interrupted in its own code.
#[cfg(target_arch = "x86_64")]
pub fn was_in_kernel(saved: &libc::mcontext_t, memory: &dyn Memory) -> bool {
    const RESUME_FLAG: u64 = 1 << 16;
    let [pc, rcx, flags] =
        [libc::REG_RIP, libc::REG_RCX, libc::REG_EFL].map(|index| saved.gregs[index as usize] as u64);
    let is_repeated = || {
        let mut code = [0; 3];
        memory.read(pc, &mut code)
            && matches!(code, [0xF2 | 0xF3, 0xA4..=0xAF, _] | [0xF2 | 0xF3, 0x48, 0xA4..=0xAF])
    };
    // `syscall` leaves its return address in rcx. A fault sets the flag, and so does an interrupt of `rep movs`.
    rcx == pc || flags & RESUME_FLAG != 0 && !is_repeated()
}

#[cfg(target_arch = "aarch64")]
pub fn registers(saved: &libc::mcontext_t) -> Registers {
    let [fp, link] = [29, 30].map(|number| saved.regs[number]);
    let interpreter = [13, 19, 22].map(|number| saved.regs[number]);
    Registers { pc: saved.pc, sp: saved.sp, fp, interpreter, link }
}

/// No register tells, so the instruction is read, if x8 can be the number of a call. A page fault leaves no sign.
#[cfg(target_arch = "aarch64")]
pub fn was_in_kernel(saved: &libc::mcontext_t, memory: &dyn Memory) -> bool {
    const SVC_0: u32 = 0xD400_0001;
    const MOST_CALLS: u64 = 1024;
    let mut before = [0; 4];
    saved.regs[8] < MOST_CALLS
        && memory.read(saved.pc.wrapping_sub(4), &mut before)
        && u32::from_le_bytes(before) == SVC_0
}
