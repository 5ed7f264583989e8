#include <jni.h>
#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 4, ATTACHES = 5, CALLS = 100 };

static JavaVM *vm;
static jclass program;

static void call_back(JNIEnv *env, jclass type) {
    jmethodID method = (*env)->GetStaticMethodID(env, type, "callBack", "(I)V");
    for (int i = 0; i < CALLS; i++) {
        (*env)->CallStaticVoidMethod(env, type, method, i);
        if ((*env)->ExceptionCheck(env)) (*env)->ExceptionClear(env);
    }
}

static void *visit(void *unused) {
    for (int i = 0; i < ATTACHES; i++) {
        JNIEnv *env;
        jint status = i % 2 ? (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, NULL)
                            : (*vm)->AttachCurrentThread(vm, (void **)&env, NULL);
        if (status != JNI_OK) abort();
        call_back(env, program);
        (*vm)->DetachCurrentThread(vm);
    }
    return unused;
}

JNIEXPORT void JNICALL Java_app_NativeThreads_callFromNewThreads(JNIEnv *env, jclass type) {
    pthread_t threads[THREADS];
    (*env)->GetJavaVM(env, &vm);
    program = (*env)->NewGlobalRef(env, type);
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, visit, NULL);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

JNIEXPORT void JNICALL Java_app_NativeThreads_callFromThisThread(JNIEnv *env, jclass type) {
    call_back(env, type);
}
