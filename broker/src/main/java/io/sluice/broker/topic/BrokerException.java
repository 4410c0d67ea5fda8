package io.sluice.broker.topic;

/** The refusal of an operation, thrown before it has changed anything. */
public final class BrokerException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final ErrorCode code;
  private final String explanation;

  /** The explanation says what happened and what to do, and never quotes a payload. */
  public BrokerException(ErrorCode code, String explanation) {
    super(explanation, null, false, false);
    this.code = code;
    this.explanation = explanation;
  }

  public static BrokerException invalid(String explanation) {
    return new BrokerException(ErrorCode.INVALID_REQUEST, explanation);
  }

  public ErrorCode code() {
    return code;
  }

  @Override
  public String getMessage() {
    return explanation;
  }
}
