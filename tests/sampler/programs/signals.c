// Native code that does not repeat interrupted calls, and that wants signals for itself.
#define _GNU_SOURCE
#include <errno.h>
#include <jni.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>

static volatile sig_atomic_t received;

static void count(int signal) { received++; }

JNIEXPORT jint JNICALL Java_app_Signals_nap(JNIEnv *env, jclass class) {
    struct timespec moment = {0, 20000};
    int interrupted = nanosleep(&moment, NULL) != 0 && errno == EINTR;
    return interrupted + (poll(NULL, 0, 0) != 0 && errno == EINTR);
}

JNIEXPORT void JNICALL Java_app_Signals_takeUrgent(JNIEnv *env, jclass class) { signal(SIGURG, count); }

JNIEXPORT jint JNICALL Java_app_Signals_received(JNIEnv *env, jclass class) {
    struct sigaction action;
    sigaction(SIGURG, NULL, &action);
    return action.sa_handler == count ? received : -1;
}

JNIEXPORT void JNICALL Java_app_Deaf_lose(JNIEnv *env, jclass class, jboolean is_blocked, jboolean is_ignored) {
    for (const int *number = (const int[]){SIGURG, SIGWINCH, 0}; *number; number++) {
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, *number);
        if (is_blocked) sigprocmask(SIG_BLOCK, &one, NULL);
        else signal(*number, is_ignored ? SIG_IGN : count);
    }
}

// As systemd does, ends the process at a call that it does not allow.
static int forbid_calls(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

// As an agent, it is there before the profiler.
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    if (!strcmp(options, "filter")) return forbid_calls();
    signal(SIGURG, count);
    if (!strcmp(options, "both")) signal(SIGWINCH, count);
    return JNI_OK;
}
