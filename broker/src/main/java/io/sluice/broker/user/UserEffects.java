package io.sluice.broker.user;

/** Hears of each change to the users, before it is made. */
public interface UserEffects {
  void userPut(User user);

  void userRemoved(String name);
}
