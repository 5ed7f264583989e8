/* An agent that shares nothing with the profiler: it counts the JVM's own single-step events.
 * Its option is the output file, which gets two texts for each method outside the JDK: its name, and a line
 * "COUNT LINE OPCODE WAY" for each instruction that ran. WAY is 0 if only its own line led to it, 1 if it is the one place
 * where the line table starts that line, and 2 otherwise. Each text ends in NUL, the one byte that no name can hold.
 *
 * HotSpot hides steps while it links an instruction, which can run initialisers and class loaders. A method that is
 * called from one of those gets a breakpoint on each instruction, and is counted by these from then on. */
#include <jvmti.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 1 << 18 };

typedef struct {
    _Atomic(jmethodID) id;
    int hides_steps;
    atomic_int has_breakpoints;
    /* The rest is null for the JDK's methods. It is read at once, since the class may be unloaded. */
    atomic_long *counts;
    /* For each instruction, whether one of another line ever ran just before it. */
    atomic_char *is_entered;
    atomic_int last_line;
    char *class_name, *name, *descriptor;
    unsigned char *code;
    jvmtiLineNumberEntry *lines;
    jint length, line_count;
} Method;

static Method table[SLOTS];
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int hiders;
static FILE *output;

static int is_of_the_jdk(jvmtiEnv *jvmti, JNIEnv *jni, jclass type) {
    jobject loader;
    char *name;
    (*jvmti)->GetClassLoader(jvmti, type, &loader);
    if (!loader) return 1;
    (*jvmti)->GetClassSignature(jvmti, (*jni)->GetObjectClass(jni, loader), &name, NULL);
    return strstr(name, "$PlatformClassLoader") || strstr(name, "$ExtClassLoader") || strstr(name, "DelegatingClassLoader");
}

static void describe(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id, Method *method) {
    jclass type;
    (*jvmti)->GetMethodDeclaringClass(jvmti, id, &type);
    (*jvmti)->GetClassSignature(jvmti, type, &method->class_name, NULL);
    (*jvmti)->GetMethodName(jvmti, id, &method->name, &method->descriptor, NULL);
    const char *hiding[] = {"<clinit>", "loadClass", "linkCallSite", "linkDynamicConstant"};
    for (int i = 0; i < 4; i++) method->hides_steps |= !strcmp(method->name, hiding[i]);
    /* No agent can change a hidden class, such as a lambda's. */
    int is_hidden = strchr(method->class_name, '.') || strstr(method->class_name, "$$Lambda");
    if (is_hidden || is_of_the_jdk(jvmti, jni, type)) return;
    if ((*jvmti)->GetBytecodes(jvmti, id, &method->length, &method->code)) return;
    (*jvmti)->GetLineNumberTable(jvmti, id, &method->line_count, &method->lines);
    method->counts = calloc(method->length, sizeof *method->counts);
    method->is_entered = calloc(method->length, sizeof *method->is_entered);
}

static Method *find(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id) {
    for (size_t slot = (uintptr_t)id * 0x9E3779B97F4A7C15u >> 46;; slot = (slot + 1) % SLOTS) {
        Method *method = &table[slot];
        if (!method->id) {
            pthread_mutex_lock(&adding);
            if (!method->id) {
                describe(jvmti, jni, id, method);
                method->id = id;
            }
            pthread_mutex_unlock(&adding);
        }
        if (method->id == id) return method;
    }
}

static int32_t word(const unsigned char *at) {
    return (int32_t)((uint32_t)at[0] << 24 | at[1] << 16 | at[2] << 8 | at[3]);
}

/* JVMS 6.5. */
static int next_instruction(const unsigned char *code, int pc) {
    int opcode = code[pc], aligned = (pc + 4) & ~3;
    switch (opcode) {
    case 170: return aligned + 16 + 4 * (word(code + aligned + 8) - word(code + aligned + 4));
    case 171: return aligned + 8 + 8 * word(code + aligned + 4);
    case 196: return pc + (code[pc + 1] == 132 ? 6 : 4);
    case 185: case 186: case 200: case 201: return pc + 5;
    case 197: return pc + 4;
    case 17: case 19: case 20: case 132: case 153 ... 168: case 178 ... 184: case 187: case 189: case 192: case 193:
    case 198: case 199: return pc + 3;
    case 16: case 18: case 21 ... 25: case 54 ... 58: case 169: case 188: return pc + 2;
    default: return pc + 1;
    }
}

static void JNICALL entered(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID id) {
    Method *method = find(jvmti, jni, id);
    hiders += method->hides_steps;
    if (hiders > 0 && method->counts && !method->has_breakpoints) {
        for (int pc = 0; pc < method->length; pc = next_instruction(method->code, pc)) (*jvmti)->SetBreakpoint(jvmti, id, pc);
        method->has_breakpoints = 1;
    }
}

static void JNICALL left(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID id, jboolean threw, jvalue result) {
    if (hiders > 0) hiders -= find(jvmti, jni, id)->hides_steps;
}

static int line_at(const Method *method, int pc) {
    jvmtiLineNumberEntry best = {0, 0};
    for (int i = 0; i < method->line_count; i++) {
        jlocation start = method->lines[i].start_location;
        if (start <= pc && start >= best.start_location) best = method->lines[i];
    }
    return best.line_number;
}

static void count(Method *method, int pc) {
    int line = line_at(method, pc);
    method->counts[pc]++;
    if (atomic_exchange(&method->last_line, line) != line) method->is_entered[pc] = 1;
}

static void JNICALL stepped(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID id, jlocation pc) {
    Method *method = find(jvmti, jni, id);
    if (method->counts && !method->has_breakpoints) count(method, pc);
}

static void JNICALL stopped(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID id, jlocation pc) {
    Method *method = find(jvmti, jni, id);
    if (method->has_breakpoints) count(method, pc);
}

static int way_to(const Method *method, int pc) {
    /* The goto that ends a block may have the line of the else that follows. */
    int line = line_at(method, pc), is_only_start = method->code[pc] != 167;
    for (int i = 0; i < method->line_count; i++) {
        is_only_start &= method->lines[i].line_number != line || method->lines[i].start_location == pc;
    }
    return method->is_entered[pc] ? 2 - is_only_start : 0;
}

static void JNICALL write_counts(jvmtiEnv *jvmti, JNIEnv *jni) {
    for (Method *method = table; method < table + SLOTS; method++) {
        if (!method->id || !method->counts) continue;
        fprintf(output, "%s %s%s%c", method->class_name, method->name, method->descriptor, 0);
        for (int pc = 0; pc < method->length; pc++) {
            long count = method->counts[pc];
            if (count) fprintf(output, "%ld %d %d %d\n", count, line_at(method, pc), method->code[pc], way_to(method, pc));
        }
        fputc(0, output);
    }
    fclose(output);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    jvmtiEnv *jvmti;
    jvmtiCapabilities capabilities = {
        .can_generate_single_step_events = 1, .can_generate_breakpoint_events = 1, .can_get_bytecodes = 1,
        .can_generate_method_entry_events = 1, .can_generate_method_exit_events = 1, .can_get_line_numbers = 1};
    jvmtiEventCallbacks callbacks = {
        .MethodEntry = entered, .MethodExit = left, .SingleStep = stepped, .Breakpoint = stopped, .VMDeath = write_counts};
    jvmtiEvent events[] = {
        JVMTI_EVENT_METHOD_ENTRY, JVMTI_EVENT_METHOD_EXIT, JVMTI_EVENT_SINGLE_STEP, JVMTI_EVENT_BREAKPOINT, JVMTI_EVENT_VM_DEATH};
    output = fopen(options, "w");
    int failed = !output || (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2)
        || (*jvmti)->AddCapabilities(jvmti, &capabilities)
        || (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    for (int i = 0; i < 5; i++) failed = failed || (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL);
    return failed;
}
