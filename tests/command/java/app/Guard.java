package app;

import java.security.Permission;

/** A security manager, which is asked about each new thread. On JDK 17 one that attaches asks before it is announced. */
@SuppressWarnings("removal")
public class Guard extends SecurityManager {
    @Override
    public void checkPermission(Permission permission) {}

    @Override
    public void checkAccess(ThreadGroup group) {
        System.out.println("asked");
    }

    public static void main(String[] args) {
        System.setSecurityManager(new Guard());
        new Thread("never started");
    }
}
